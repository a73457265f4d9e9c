// Changes to many items of a map at once, without reading each into this process.
import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import type { Db, InstanceState, Tables } from "../schema/tables.ts";
import { INSTANCE_COLUMNS, type InstanceRow, type InstanceUpdate } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

/** Each field that is set narrows the choice. Removed items are never chosen. */
export interface ItemFilter {
  readonly indexes?: readonly number[];
  readonly states?: readonly InstanceState[];
  /** Only pending items of a mapped group that are not known to be ready. */
  readonly isUndecided?: boolean;
}

/** Items of one mapped task. */
export interface InstanceSet extends ItemFilter {
  readonly run: number;
  readonly itemsOf: string;
  /** Both ends are included. */
  readonly range?: readonly [first: number, last: number];
  readonly isLeased?: boolean;
}

function matching({ run, itemsOf, indexes, states, isUndecided, range, isLeased }: InstanceSet) {
  return (eb: ExpressionBuilder<Tables, "task_instance">): Expression<SqlBool> =>
    eb.and([
      eb("run", "=", run),
      eb("task_id", "=", itemsOf),
      eb("map_index", ">=", sqlConstant(0)),
      states ? eb("state", "in", states) : eb("state", "!=", "removed"),
      // As constants, they are not held to the limit on a statement's values.
      ...(indexes ? [eb("map_index", "in", indexes.map(sqlConstant))] : []),
      ...(isUndecided ? [eb("state", "=", "pending"), eb("is_ready", "=", 0)] : []),
      ...(range ? [eb.between("map_index", ...range)] : []),
      ...(isLeased ? [eb("lease_owner", "is not", null)] : []),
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

export async function hasAnyInSet(db: Db, set: InstanceSet): Promise<boolean> {
  const any = db.selectFrom("task_instance").select("id").where(matching(set));
  return (await any.limit(sqlConstant(1)).executeTakeFirst()) !== undefined;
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
