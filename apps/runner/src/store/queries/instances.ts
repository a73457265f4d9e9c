import { isFinal, openTaskStates } from "@millrace/core/engine";
import { type Insertable, type RawBuilder, sql, type UpdateObject } from "kysely";
import type { Db, InstanceState, Row, Tables } from "../schema/tables.ts";
import { writeBehind } from "../write-behind.ts";
import { CACHED_ROWS, inBatches } from "./batches.ts";
import { cachedQuery, cachedWrite } from "./cached-query.ts";
import { sqlConstant } from "./sql-constant.ts";

export const WHOLE_TASK = -1;

export type InstanceKey = Pick<InstanceRow, "run" | "task_id" | "map_index">;

/** Every column but the two that can be large. */
export const INSTANCE_COLUMNS = [
  "id",
  "run",
  "dag_id",
  "task_id",
  "map_index",
  "state",
  "try_number",
  "tries_before",
  "clear_count",
  "resumes_try",
  "is_marked",
  "pool",
  "pool_slots",
  "queue",
  "priority",
  "lane",
  "test_owner",
  "lease_token",
  "lease_owner",
  "wake_at",
  "waiting_since",
  "width",
  "chosen",
  "started_at",
  "ended_at",
  "note",
  "is_sensor",
  "due_at",
  "ready_at",
  "queued_at",
] as const;
export type InstanceRow = Pick<Row<"task_instance">, (typeof INSTANCE_COLUMNS)[number]>;
export type InstanceUpdate = UpdateObject<Tables, "task_instance">;

/** Sets a time of the try that comes next. One that is resumed keeps its own. */
export function ofNewTry<Time extends number | null>(
  column: "ready_at" | "queued_at" | "started_at",
  time: Time | RawBuilder<Time>,
): RawBuilder<Time> {
  return sql`case when resumes_try = 1 then ${sql.ref(column)} else ${time} end`;
}

export async function insertInstances(
  db: Db,
  rows: readonly Insertable<Tables["task_instance"]>[],
): Promise<void> {
  for (const batch of inBatches(rows, CACHED_ROWS))
    await cachedWrite(db, "insertInstances", batch, (values) =>
      db.insertInto("task_instance").values(values),
    );
}

function tasksOf(db: Db, run: number) {
  return db
    .selectFrom("task_instance")
    .where("run", "=", run)
    .where("map_index", "=", sqlConstant(WHOLE_TASK));
}

/** Lists one row for each task of the run, without the items of mapped tasks. */
export async function wholeTasks(db: Db, run: number): Promise<InstanceRow[]> {
  const { rows } = await cachedQuery(db, "wholeTasks", run, (run) =>
    tasksOf(db, run).select(INSTANCE_COLUMNS).orderBy("id"),
  );
  return rows;
}

/** Gives the state of each task of the run, in the same order. */
export async function statesOfTasks(db: Db, run: number): Promise<Map<string, InstanceState>> {
  const { rows } = await cachedQuery(db, "statesOfTasks", run, (run) =>
    tasksOf(db, run).select(["task_id", "state"]).orderBy("id"),
  );
  return new Map(rows.map(({ task_id, state }) => [task_id, state]));
}

export async function tasksById(db: Db, run: number): Promise<Map<string, InstanceRow>> {
  return new Map((await wholeTasks(db, run)).map((row) => [row.task_id, row]));
}

export function findInstance(
  db: Db,
  run: number,
  taskId: string,
  mapIndex = WHOLE_TASK,
): Promise<InstanceRow | undefined> {
  return db
    .selectFrom("task_instance")
    .select(INSTANCE_COLUMNS)
    .where("run", "=", run)
    .where("map_index", "=", mapIndex)
    .where("task_id", "=", taskId)
    .executeTakeFirst();
}

/** The write fails unless each of the tasks is in one of the `expected` states. */
export async function updateTasks(
  db: Db,
  {
    run,
    taskIds,
    expected,
  }: { run: number; taskIds: readonly string[]; expected: readonly InstanceState[] },
  fields: InstanceUpdate,
): Promise<void> {
  for (const batch of inBatches(taskIds)) {
    const update = db
      .updateTable("task_instance")
      .set(fields)
      .where("run", "=", run)
      .where("map_index", "=", sqlConstant(WHOLE_TASK))
      .where("task_id", "in", batch)
      .where("state", "in", expected);
    await writeBehind(db, update, batch.length);
  }
}

/** The write fails unless each instance is still in the state that its row gives. */
export async function updateInstances(
  db: Db,
  rows: readonly Pick<InstanceRow, "id" | "state">[],
  fields: InstanceUpdate,
): Promise<void> {
  const states = new Map(rows.map(({ id, state }) => [id, state]));
  for (const state of new Set(states.values())) {
    for (const ids of inBatches([...states.keys()].filter((id) => states.get(id) === state))) {
      const update = db.updateTable("task_instance").set(fields).where("id", "in", ids);
      await writeBehind(db, update.where("state", "=", state), ids.length);
    }
  }
}

export async function hasOpenTasks(db: Db, run: number): Promise<boolean> {
  const { rows } = await cachedQuery(db, "hasOpenTasks", run, (run) =>
    tasksOf(db, run)
      .select("id")
      .where("state", "in", openTaskStates.map(sqlConstant))
      .limit(sqlConstant(1)),
  );
  return rows.length > 0;
}

export function isOpen({ state }: InstanceRow): boolean {
  return state !== "removed" && !isFinal(state);
}

export async function interventionOf(
  db: Db,
  { run, task_id, map_index }: InstanceKey,
): Promise<string | null | undefined> {
  const row = await db
    .selectFrom("task_instance")
    .select("intervention")
    .where((eb) => eb.and({ run, task_id, map_index }))
    .executeTakeFirst();
  return row?.intervention;
}
