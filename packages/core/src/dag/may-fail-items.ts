import type { TriggerRule } from "../plan/trigger-rules.ts";
import type { TaskDefinition } from "./definition.ts";
import { idsIn } from "./edges.ts";

/** With these rules, a task does not run once a parent has failed. */
const STOPPED_BY_FAILURE: readonly TriggerRule[] = [
  "all_success",
  "none_failed",
  "none_failed_min_one_success",
];

/**
 * Finds the tasks of mapped groups whose failure reaches the rest of the DAG only as an item that a
 * reader has said it can do without. `covers` tells whether a task reads another with such a word.
 */
export function forgivenInGroups(
  tasks: ReadonlyMap<string, TaskDefinition>,
  covers: (reader: TaskDefinition, taskId: string) => boolean,
): Set<string> {
  /** A failure of these stops a task that such a reader reads. */
  const reported = new Set<string>();
  /** A failure of these stops a task that needs every item, or is hidden from a reader. */
  const harmful = new Set<string>();
  /** A task outside the group comes after these. */
  const leadsOut = new Set<string>();

  const all = [...tasks.values()];
  if (!all.some(({ mappedGroup }) => mappedGroup !== null)) return reported;
  for (const child of all.toReversed()) {
    if (child.options.role === "teardown") continue;
    const isStopped = STOPPED_BY_FAILURE.includes(child.options.triggerRule ?? "all_success");
    for (const parentId of [...child.upstream.keys()].flatMap(idsIn)) {
      const group = tasks.get(parentId)?.mappedGroup;
      if (!group) continue;
      const isInside = child.mappedGroup === group;
      if (!isInside || leadsOut.has(child.id)) leadsOut.add(parentId);
      if (!isInside) (covers(child, parentId) ? reported : harmful).add(parentId);
      else if (isStopped) {
        for (const found of [reported, harmful]) if (found.has(child.id)) found.add(parentId);
      } else if (leadsOut.has(child.id) && !covers(child, parentId)) harmful.add(parentId);
    }
  }
  return new Set([...reported].filter((taskId) => !harmful.has(taskId)));
}
