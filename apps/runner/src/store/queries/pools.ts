import type { Db, Row } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";

export type PoolRow = Row<"pool">;

export async function listPools(db: Db): Promise<PoolRow[]> {
  return (
    await cachedQuery(db, "listPools", undefined, () =>
      db.selectFrom("pool").selectAll().orderBy("name"),
    )
  ).rows;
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
