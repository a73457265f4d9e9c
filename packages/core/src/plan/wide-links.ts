// Looking at all parents and children of a wide link whenever one parent ends would take quadratic
// time. So the planner keeps a sample of its parents, and reads only those while they prove that
// the children must go on waiting. A sample holds ids and no states, so it cannot go stale.
import type { Graph, Link } from "./graph.ts";
import { finalTaskStates, isFinal, type TaskState } from "./states.ts";
import { statesAsParent, type TaskViews } from "./task-view.ts";
import { decideTrigger } from "./trigger-rules.ts";

const OPEN_SAMPLES = 8;

/** The samples of one run. Losing them costs only a full read of each wide link. */
export type LinkSamples = Map<Link, readonly string[]>;

export function isWide({ parents }: Link): boolean {
  return parents.length > 2 * OPEN_SAMPLES;
}

/** Picks one parent in each final state, and a few open ones spread from the first to the last. */
export function sampleOf({ parents }: Link, views: TaskViews): string[] {
  const having = (matches: (state: TaskState) => boolean): string[] =>
    parents.filter((taskId) => statesAsParent(views.get(taskId)).some(matches));
  const open = having((state) => !isFinal(state));
  const spread = Array.from(
    { length: OPEN_SAMPLES },
    (_, step) => open[Math.round((step * (open.length - 1)) / (OPEN_SAMPLES - 1))] ?? [],
  );
  const ended = finalTaskStates.map((final) => having((state) => state === final)[0] ?? []);
  return [...new Set([...ended, ...spread].flat())];
}

/** The links below the changed tasks, each with those of its parents that changed. */
export function changedLinks(graph: Graph, changed: Iterable<string>): Map<Link, string[]> {
  const links = new Map<Link, string[]>();
  for (const taskId of changed) {
    for (const link of graph.linksBelow(taskId)) {
      if (!links.has(link)) links.set(link, []);
      links.get(link)?.push(taskId);
    }
  }
  return links;
}

export function hasOpenTask(taskIds: readonly string[], views: TaskViews): boolean {
  return taskIds.some((taskId) => !statesAsParent(views.get(taskId)).every(isFinal));
}

/**
 * Tells whether the link's children go on waiting, as long as each has an open parent. While a
 * parent is open, a rule decides only when a state occurs for the first time. A state that an
 * unchanged parent also has was already planned for when that parent reached it.
 */
export function decidesNothing(
  link: Link,
  changed: readonly string[],
  sample: readonly string[],
  views: TaskViews,
): boolean {
  const statesOf = (taskIds: readonly string[]): TaskState[] =>
    taskIds.flatMap((taskId) => statesAsParent(views.get(taskId)));
  const earlier = statesOf(sample.filter((taskId) => !changed.includes(taskId)));
  const fresh = statesOf(changed).filter((state) => !earlier.includes(state));
  return link.rules.every(
    // Only a branch holds an `always` task back, and the tasks behind a branch are decided anyway.
    (rule) => rule === "always" || decideTrigger(rule, [...fresh, "running"]) === "wait",
  );
}
