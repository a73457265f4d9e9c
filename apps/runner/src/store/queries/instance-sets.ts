// Changes to many instances of a run at once. A map can have 100,000 items, and reading each into
// this process would hold the write lock for seconds.
import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import type { Db, InstanceState, Tables } from "../schema/tables.ts";
import { INSTANCE_COLUMNS, type InstanceRow, type InstanceUpdate } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

/** Instances of one run, without those that were removed. */
export interface InstanceSet {
  readonly run: number;
  /** This narrows the set to a mapped task's items, and `mapIndex` to one of them. */
  readonly itemsOf?: string;
  readonly mapIndex?: number;
  readonly states?: readonly InstanceState[];
}

function matching({ run, itemsOf, mapIndex, states }: InstanceSet) {
  return (eb: ExpressionBuilder<Tables, "task_instance">): Expression<SqlBool> =>
    eb.and([
      eb("run", "=", run),
      states ? eb("state", "in", states) : eb("state", "!=", "removed"),
      ...(itemsOf === undefined
        ? []
        : [eb("task_id", "=", itemsOf), eb("map_index", ">=", sqlConstant(0))]),
      ...(mapIndex === undefined ? [] : [eb("map_index", "=", mapIndex)]),
    ]);
}

export async function updateSet(db: Db, set: InstanceSet, fields: InstanceUpdate): Promise<void> {
  await db.updateTable("task_instance").set(fields).where(matching(set)).execute();
}

export function statesInSet(
  db: Db,
  set: InstanceSet,
): Promise<Pick<InstanceRow, "map_index" | "state">[]> {
  return db
    .selectFrom("task_instance")
    .select(["map_index", "state"])
    .where(matching(set))
    .orderBy("map_index")
    .execute();
}

/** Lists the instances that wait in the queue, or between two pokes. */
export function waitingInSet(db: Db, set: InstanceSet): Promise<InstanceRow[]> {
  return db
    .selectFrom("task_instance")
    .select(INSTANCE_COLUMNS)
    .where(matching(set))
    .where((eb) => eb.or([eb("state", "=", "queued"), eb("resumes_try", "=", 1)]))
    .execute();
}
