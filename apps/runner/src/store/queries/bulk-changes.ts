import type { Insertable } from "kysely";
import type { Db, Row, Tables } from "../schema/tables.ts";

export type BulkChangeRow = Omit<Row<"bulk_change">, "work">;

const COLUMNS = ["id", "dag_id", "kind", "backfill", "total", "done", "fed_at"] as const;

export function insertBulkChange(
  db: Db,
  row: Insertable<Tables["bulk_change"]>,
): Promise<BulkChangeRow> {
  return db.insertInto("bulk_change").values(row).returning(COLUMNS).executeTakeFirstOrThrow();
}

export function findBulkChange(db: Db, id: number): Promise<BulkChangeRow | undefined> {
  return db.selectFrom("bulk_change").select(COLUMNS).where("id", "=", id).executeTakeFirst();
}

/** Lists the unfinished bulk changes, oldest first. */
export function listBulkChanges(db: Db): Promise<BulkChangeRow[]> {
  return db.selectFrom("bulk_change").select(COLUMNS).orderBy("id").execute();
}

/** Gives undefined once the change is complete. */
export async function readBulkWork(db: Db, id: number): Promise<string | undefined> {
  return (await db.selectFrom("bulk_change").select("work").where("id", "=", id).executeTakeFirst())
    ?.work;
}

export async function updateBulkChange(
  db: Db,
  id: number,
  fields: Pick<BulkChangeRow, "done" | "fed_at">,
): Promise<void> {
  await db.updateTable("bulk_change").set(fields).where("id", "=", id).execute();
}

export async function deleteBulkChange(db: Db, id: number): Promise<void> {
  await db.deleteFrom("bulk_change").where("id", "=", id).execute();
}
