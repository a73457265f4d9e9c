// A clear or a mark invalidates a task by undoing the upstream states that let it run. If such a
// task went on, it would work with values that are missing or being made anew.
import { createDecider, type Graph, type TaskManifest } from "@millrace/core/engine";
import type { InstanceRow } from "../store/queries/instances.ts";
import { itemStates } from "../store/queries/items.ts";
import type { Db } from "../store/schema/tables.ts";
import { readViews } from "./advance-run.ts";
import { decideStored } from "./stored-decision.ts";

const WAITING_STATES = new Set(["scheduled", "queued", "up_for_retry", "up_for_reschedule"]);

/** Tells whether the task was let go by its parents, and has work left. */
async function isUnderWay(db: Db, row: InstanceRow): Promise<boolean> {
  if (row.state !== "running") return WAITING_STATES.has(row.state);
  return row.width === null || (await itemStates(db, row.run, row.task_id)).includes("running");
}

/** Finds the tasks of a run that must start over, now or once `toBeCleared` are cleared. */
export async function invalidatedTasks(
  db: Db,
  graph: Graph,
  rows: Iterable<InstanceRow>,
  toBeCleared: readonly string[] = [],
): Promise<InstanceRow[]> {
  const open: { row: InstanceRow; task: TaskManifest }[] = [];
  const cleared = new Set(toBeCleared);
  for (const row of rows) {
    const task = graph.tasks.get(row.task_id);
    // The tasks of a mapped group start over item by item.
    if (task?.mappedGroup === null && (await isUnderWay(db, row))) open.push({ row, task });
  }
  if (!open[0]) return [];
  const parents = graph.parents(open.map(({ task }) => task.id));
  const views = await readViews(db, open[0].row.run, parents);
  // A rule such as one_success may hold without the parent whose old value the task has read.
  const hadValue = new Set(
    parents.filter((id) => cleared.has(id) && views.get(id)?.state === "success"),
  );
  const mayHaveRead = ({ row, task }: (typeof open)[number]): boolean =>
    row.state === "running" && graph.parents([task.id]).some((id) => hadValue.has(id));
  for (const taskId of toBeCleared) views.set(taskId, { state: "pending" });
  const { verdict } = createDecider(graph, views);
  return open
    .filter((one) => verdict(one.task) !== "run" || mayHaveRead(one))
    .map(({ row }) => row);
}

export async function isInvalidated(
  db: Db,
  graph: Graph,
  { run, task_id, map_index }: Pick<InstanceRow, "run" | "task_id" | "map_index">,
): Promise<boolean> {
  const task = graph.tasks.get(task_id);
  return (
    task !== undefined && (await decideStored(db, graph, run, task, map_index)).verdict !== "run"
  );
}
