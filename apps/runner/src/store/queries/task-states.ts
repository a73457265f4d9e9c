// What the planner reads and writes with every task. One statement serves several runs.
import { groupBy } from "../../group-by.ts";
import type { Db } from "../schema/tables.ts";
import { allOf } from "../side-by-side.ts";
import { CACHED_ROWS, inBatches } from "./batches.ts";
import { cachedQuery, cachedWrite } from "./cached-query.ts";
import { type InstanceRow, WHOLE_TASK } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

const COLUMNS = ["id", "run", "task_id", "state", "width", "chosen", "is_marked"] as const;
export type TaskStateRow = Pick<InstanceRow, (typeof COLUMNS)[number]>;

export interface TasksOfRun {
  readonly run: number;
  readonly taskIds: readonly string[];
}

export async function taskStates(db: Db, wanted: readonly TasksOfRun[]): Promise<TaskStateRow[]> {
  const lists: TasksOfRun[] = [];
  for (const { run, taskIds } of wanted)
    for (const some of inBatches(taskIds)) lists.push({ run, taskIds: some });
  const reads = [];
  // Lists of mixed lengths would make nearly every statement a new one.
  for (const alike of groupBy(lists, ({ taskIds }) => [taskIds.length]).values())
    for (const batch of inBatches(alike, CACHED_ROWS))
      reads.push(
        cachedQuery(db, "taskStates", batch, (lists) =>
          lists.map((list) => selectStates(db, list)).reduce((all, one) => all.unionAll(one)),
        ),
      );
  return (await allOf(reads)).flatMap(({ rows }) => rows);
}

function selectStates(db: Db, { run, taskIds }: TasksOfRun) {
  return db
    .selectFrom("task_instance")
    .select(COLUMNS)
    .where("run", "=", run)
    .where("map_index", "=", sqlConstant(WHOLE_TASK))
    .where("task_id", "in", taskIds);
}

/** Makes tasks ready. The write fails unless each of them is pending. */
export async function scheduleTasks(db: Db, ids: readonly number[], now: number): Promise<void> {
  for (const batch of inBatches(ids)) {
    const update = ({ batch, now }: { batch: number[]; now: number }) =>
      db
        .updateTable("task_instance")
        .set({ state: "scheduled", ready_at: now })
        .where("id", "in", batch)
        .where("state", "=", sqlConstant("pending"));
    await cachedWrite(db, "scheduleTasks", { batch, now }, update, batch.length);
  }
}
