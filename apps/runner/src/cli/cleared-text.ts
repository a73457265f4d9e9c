import { counted } from "@millrace/core";
import { instanceName } from "../instance-name.ts";
import type { ClearedView } from "../views/clear.ts";

/** A map with more items in one state than this takes one line. */
const MAX_LISTED_ITEMS = 10;

/** Gives the run, the task and the state for each line of a clear's preview. */
export function clearedRows(cleared: readonly ClearedView[]): string[][] {
  const groups = new Map<string, ClearedView[]>();
  for (const one of cleared) {
    const key = `${one.dag_run_id} ${one.task_id} ${one.state}`;
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return [...groups.values()].flatMap((group) =>
    (group.length > MAX_LISTED_ITEMS ? group.slice(0, 1) : group).map((one) => [
      one.dag_run_id,
      group.length > MAX_LISTED_ITEMS
        ? `${one.task_id} (${counted(group.length, "item")})`
        : instanceName({ taskId: one.task_id, mapIndex: one.map_index }),
      one.state,
    ]),
  );
}

/** Such as "3 items and 1 task". */
export function countCleared(cleared: readonly ClearedView[]): string {
  const items = cleared.filter(({ map_index }) => map_index >= 0).length;
  const tasks = cleared.length - items;
  return [items && counted(items, "item"), tasks && counted(tasks, "task")]
    .filter(Boolean)
    .join(" and ");
}
