import { sql } from "kysely";
import type { Db, RunRow } from "../schema/tables.ts";

export type OldRun = Pick<RunRow, "id" | "dag_id" | "run_id">;

/** Runs that ended before the time and that nothing is at work on, in the order of their keys. */
export function oldRuns(
  db: Db,
  before: number,
  afterKey: number,
  limit: number,
): Promise<OldRun[]> {
  return db
    .selectFrom("run")
    .select(["id", "dag_id", "run_id"])
    .where("id", ">", afterKey)
    .where("state", "in", ["success", "failed"])
    .where("ended_at", "<", before)
    .where("deadline_at", "is", null)
    .where("id", "not in", db.selectFrom("callback").select("run"))
    .where(
      "id",
      "not in",
      db.selectFrom("task_instance").select("run").where("lease_owner", "is not", null),
    )
    .orderBy("id")
    .limit(limit)
    .execute();
}

export async function countRowsOf(
  db: Db,
  table: "task_instance" | "task_try" | "log_chunk",
  runs: readonly number[],
): Promise<number> {
  const { count } = await db
    .selectFrom(table)
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("run", "in", runs)
    .executeTakeFirstOrThrow();
  return count;
}

export async function deleteLogs(db: Db, runs: readonly number[]): Promise<void> {
  await db.deleteFrom("log_chunk").where("run", "in", runs).execute();
}

/** Their claims stay, so no interval is ever taken for one that has not run. */
export async function deleteRuns(db: Db, runs: readonly number[]): Promise<void> {
  await db
    .updateTable("interval_claim")
    .set({ cleaned_state: sql`(select state from run where run.id = interval_claim.run)` })
    .where("run", "in", runs)
    .execute();
  await db.deleteFrom("run").where("id", "in", runs).execute();
}

/** Deletes what only deleted runs had a use for. An asset event that a DAG has yet to use stays. */
export async function deleteUnused(db: Db, before: number): Promise<void> {
  await db
    .deleteFrom("asset_event")
    .where("created_at", "<", before)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb.selectFrom("asset_delivery").select("event").whereRef("event", "=", "asset_event.id"),
        ),
      ),
    )
    .execute();
  await db
    .deleteFrom("backfill")
    .where("created_at", "<", before)
    .where((eb) =>
      eb.not(
        eb.exists(
          eb.selectFrom("run").select("run.id").whereRef("run.backfill", "=", "backfill.id"),
        ),
      ),
    )
    .execute();
  await sql`delete from dag_version where created_at < ${before} and id not in (
    select version from dag union select version from run union select version from task_try union select version from callback)`.execute(
    db,
  );
  await sql`delete from bundle where hash not in (
    select bundle_hash from dag_version union select bundle_hash from dag_file where bundle_hash is not null)`.execute(
    db,
  );
}
