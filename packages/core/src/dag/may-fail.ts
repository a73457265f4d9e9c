import type { Join, TaskDefinition } from "./definition.ts";
import { forgivenInGroups } from "./may-fail-items.ts";

/**
 * Finds the tasks that have children, each of which reads them only through `.or`. A teardown is no
 * child here, since it cleans up after a failure and does not make up for it.
 */
export function readOnlyThroughOr(tasks: ReadonlyMap<string, TaskDefinition>): Set<string> {
  const children = new Map<string | Join, TaskDefinition[]>();
  const covered = new Map<TaskDefinition, ReadonlySet<string>>();
  for (const task of tasks.values()) {
    if (task.options.role === "teardown") continue;
    covered.set(task, coveredBy(task));
    for (const parent of task.upstream.keys()) {
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)?.push(task);
    }
  }
  const verdicts = new Map<string, boolean>();
  for (const [parent, readers] of children) {
    for (const taskId of typeof parent === "string" ? [parent] : parent) {
      if (verdicts.get(taskId) === false) continue;
      verdicts.set(
        taskId,
        readers.every((reader) => covered.get(reader)?.has(taskId)),
      );
    }
  }
  return new Set([
    ...[...verdicts].flatMap(([taskId, isCovered]) => (isCovered ? taskId : [])),
    ...forgivenInGroups(tasks, (reader, taskId) => covered.get(reader)?.has(taskId) === true),
  ]);
}

/** The tasks that this one reads, and never without a fallback. */
export function coveredBy({ needs }: TaskDefinition): Set<string> {
  const reads = needs.filter((need) => need.kind === "task" || need.kind === "pull");
  const covered = new Set(reads.map((need) => need.taskId));
  for (const need of reads) if (!need.optional) covered.delete(need.taskId);
  return covered;
}
