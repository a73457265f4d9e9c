import { type ClearedTask, previewClear } from "../runs/clear-tasks.ts";
import { type ClearSelection, resolveClear } from "../runs/resolve-clear.ts";
import type { RunRow } from "../store/schema/tables.ts";
import { defineView } from "./view.ts";

export type { ClearSelection };

export function clearedFields(run: RunRow, { taskId, mapIndex, state }: ClearedTask) {
  return {
    dag_run_id: run.run_id,
    task_id: taskId,
    map_index: mapIndex,
    state: state === "removed" ? ("pending" as const) : state,
  };
}

export type ClearedView = ReturnType<typeof clearedFields>;

/** Lists the tasks that a clear would run again, each in its present state. */
export const viewClear = defineView(async ({ store }, selection: ClearSelection) => {
  const tasks: ClearedView[] = [];
  for (const [run, request] of await resolveClear(store, selection))
    for (const task of await previewClear(store, run, request))
      tasks.push(clearedFields(run, task));
  return tasks;
});
