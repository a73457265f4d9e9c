import type { Db, Row } from "./tables.ts";

export type PoolRow = Row<"pool">;

export function listPools(db: Db): Promise<PoolRow[]> {
  return db.selectFrom("pool").selectAll().orderBy("name").execute();
}

export async function putPool(db: Db, row: PoolRow): Promise<void> {
  await db
    .insertInto("pool")
    .values(row)
    .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
    .execute();
}

export async function deletePool(db: Db, name: string): Promise<void> {
  await db.deleteFrom("pool").where("name", "=", name).execute();
}
