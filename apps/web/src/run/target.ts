/** A run, or with a task id one task of it. */
export interface Target {
  readonly dag_id: string;
  readonly dag_run_id: string;
  readonly task_id?: string;
  readonly map_index?: number;
}

export type TaskTarget = Target & { readonly task_id: string };

export function nameOf({ task_id, map_index = -1 }: Pick<Target, "task_id" | "map_index">): string {
  return task_id === undefined ? "this run" : `${task_id}${map_index < 0 ? "" : `[${map_index}]`}`;
}
