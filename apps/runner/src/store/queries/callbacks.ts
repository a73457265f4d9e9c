import type { CallbackName, ErrorRecord } from "@millrace/core/engine";
import { sql } from "kysely";
import type { Db, Row, RunRow } from "../schema/tables.ts";
import { WHOLE_TASK } from "./instances.ts";
import type { Lease } from "./leases.ts";
import { type TryKey, tryKeyOf } from "./tries.ts";

export type CallbackRow = Row<"callback">;

export function runLogKey(run: number): TryKey {
  return { run, task_id: "", map_index: WHOLE_TASK, try_number: 1 };
}

export async function enqueueCallback(
  db: Db,
  run: Pick<RunRow, "version" | "test_owner">,
  key: TryKey,
  name: CallbackName,
  error?: ErrorRecord,
): Promise<void> {
  const { version, test_owner } = run;
  await db
    .insertInto("callback")
    .values({ ...tryKeyOf(key), name, version, test_owner, error: error && JSON.stringify(error) })
    .execute();
}

export function leaseCallbacks(
  db: Db,
  lease: { owner: string; token: string; testOwner: string | null; limit: number },
): Promise<CallbackRow[]> {
  const waiting = db
    .selectFrom("callback")
    .select("id")
    .where("lease_owner", "is", null)
    .where("test_owner", lease.testOwner === null ? "is" : "=", lease.testOwner)
    .orderBy("id")
    .limit(lease.limit);
  return db
    .updateTable("callback")
    .set({
      lease_owner: lease.owner,
      lease_token: sql`${lease.token} || '-' || id`,
      starts: sql`starts + 1`,
    })
    .where("id", "in", waiting)
    .returningAll()
    .execute();
}

export function callbacksOf(db: Db, owner: string): Promise<CallbackRow[]> {
  return db.selectFrom("callback").selectAll().where("lease_owner", "=", owner).execute();
}

export async function deleteCallbackIfHeld(db: Db, { id, token }: Lease): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom("callback")
    .where("id", "=", id)
    .where("lease_token", "=", token)
    .executeTakeFirst();
  return numDeletedRows > 0n;
}

export async function releaseCallbackIfHeld(db: Db, { id, token }: Lease): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("callback")
    .set({ lease_owner: null, lease_token: null })
    .where("id", "=", id)
    .where("lease_token", "=", token)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

export async function dropTestCallbacks(db: Db, testOwner: string): Promise<void> {
  await db.deleteFrom("callback").where("test_owner", "=", testOwner).execute();
}
