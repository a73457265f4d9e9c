import { sql } from "kysely";
import type { Db, Row } from "./tables.ts";

export type ProcessRow = Row<"process">;

export async function insertProcess(db: Db, row: ProcessRow): Promise<void> {
  await db.insertInto("process").values(row).execute();
}

/** Renews every lease of the process. False when others have taken it for dead. */
export async function beatIfAlive(db: Db, id: string, pids: string, now: number): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("process")
    .set({ beat_at: now, beats: sql`beats + 1`, pids })
    .where("id", "=", id)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

export function listProcesses(db: Db): Promise<ProcessRow[]> {
  return db.selectFrom("process").selectAll().orderBy("started_at").execute();
}

export async function deleteProcess(db: Db, id: string): Promise<void> {
  await db.deleteFrom("process").where("id", "=", id).execute();
}

export async function unknownLeaseOwners(db: Db): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`
    select lease_owner as id from task_instance where lease_owner is not null
    union select lease_owner from callback where lease_owner is not null
    except select id from process`.execute(db);
  return rows.map(({ id }) => id);
}
