// The batches of changes to large maps that have yet to be applied. Those of a run keep their order.
import type { Insertable } from "kysely";
import type { Db, Row, Tables } from "../schema/tables.ts";
import { inBatches } from "./batches.ts";
import { faultyIds } from "./faults.ts";
import { sqlConstant } from "./sql-constant.ts";

export type ItemChangeRow = Row<"item_change">;

export async function insertItemChanges(
  db: Db,
  rows: readonly Insertable<Tables["item_change"]>[],
): Promise<void> {
  for (const batch of inBatches(rows)) await db.insertInto("item_change").values(batch).execute();
}

export async function hasItemChanges(db: Db, run: number): Promise<boolean> {
  const any = db.selectFrom("item_change").select("id").where("run", "=", run);
  return (await any.limit(sqlConstant(1)).executeTakeFirst()) !== undefined;
}

/** Removes the run's oldest batch, and returns it. */
export function takeItemChange(db: Db, run: number): Promise<ItemChangeRow | undefined> {
  const oldest = db
    .selectFrom("item_change")
    .select((eb) => eb.fn.min("id").as("id"))
    .where("run", "=", run);
  return db.deleteFrom("item_change").where("id", "=", oldest).returningAll().executeTakeFirst();
}

/** Finds the run with the fewest batches left, so that a small change never waits for a large one. */
export function nextRunToChange(db: Db): Promise<{ run: number; dag_id: string } | undefined> {
  return db
    .selectFrom("item_change")
    .select(["run", "dag_id"])
    .where("run", "not in", faultyIds("run"))
    .groupBy(["run", "dag_id"])
    .orderBy((eb) => eb.fn.countAll())
    .orderBy("run")
    .limit(sqlConstant(1))
    .executeTakeFirst();
}
