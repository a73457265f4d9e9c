import { isFinal, openTaskStates } from "@millrace/core/engine";
import type { Insertable, UpdateObject } from "kysely";
import type { Db, Row, Tables } from "../schema/tables.ts";
import { inBatches } from "./batches.ts";
import { cachedQuery } from "./cached-query.ts";
import { sqlConstant } from "./sql-constant.ts";

export const WHOLE_TASK = -1;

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
] as const;
export type InstanceRow = Pick<Row<"task_instance">, (typeof INSTANCE_COLUMNS)[number]>;
export type InstanceUpdate = UpdateObject<Tables, "task_instance">;

export async function insertInstances(
  db: Db,
  rows: readonly Insertable<Tables["task_instance"]>[],
): Promise<void> {
  for (const batch of inBatches(rows))
    await cachedQuery(db, "insertInstances", batch, (values) =>
      db.insertInto("task_instance").values(values),
    );
}

/** Lists one row for each task of the run, without the items of mapped tasks. */
export function wholeTasks(db: Db, run: number): Promise<InstanceRow[]> {
  return db
    .selectFrom("task_instance")
    .select(INSTANCE_COLUMNS)
    .where("run", "=", run)
    .where("map_index", "=", sqlConstant(WHOLE_TASK))
    .orderBy("id")
    .execute();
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

type TaskStateRow = Pick<InstanceRow, "task_id" | "state" | "width" | "chosen" | "is_marked">;

export async function taskStates(
  db: Db,
  run: number,
  taskIds: readonly string[],
): Promise<TaskStateRow[]> {
  const rows: TaskStateRow[] = [];
  for (const batch of inBatches(taskIds)) {
    const found = await cachedQuery(db, "taskStates", { run, batch }, ({ run, batch }) =>
      db
        .selectFrom("task_instance")
        .select(["task_id", "state", "width", "chosen", "is_marked"])
        .where("run", "=", run)
        .where("map_index", "=", sqlConstant(WHOLE_TASK))
        .where("task_id", "in", batch),
    );
    rows.push(...found.rows);
  }
  return rows;
}

export async function updateTasks(
  db: Db,
  run: number,
  taskIds: readonly string[],
  fields: InstanceUpdate,
): Promise<void> {
  for (const batch of inBatches(taskIds)) {
    await cachedQuery(db, "updateTasks", { run, batch, fields }, ({ run, batch, fields }) =>
      db
        .updateTable("task_instance")
        .set(fields)
        .where("run", "=", run)
        .where("map_index", "=", sqlConstant(WHOLE_TASK))
        .where("task_id", "in", batch),
    );
  }
}

export async function updateInstances(
  db: Db,
  ids: readonly number[],
  fields: InstanceUpdate,
): Promise<void> {
  for (const batch of inBatches(ids)) {
    await db.updateTable("task_instance").set(fields).where("id", "in", batch).execute();
  }
}

export async function hasOpenTasks(db: Db, run: number): Promise<boolean> {
  const { rows } = await cachedQuery(db, "hasOpenTasks", run, (run) =>
    db
      .selectFrom("task_instance")
      .select("id")
      .where("run", "=", run)
      .where("map_index", "=", sqlConstant(WHOLE_TASK))
      .where("state", "in", openTaskStates.map(sqlConstant))
      .limit(sqlConstant(1)),
  );
  return rows.length > 0;
}

export function isOpen({ state }: InstanceRow): boolean {
  return state !== "removed" && !isFinal(state);
}
