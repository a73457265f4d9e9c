// A setup makes something that other tasks need, and its teardowns remove it. They reach further
// than their edges: to every task that lies between the two.
import type { Graph } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import type { TaskState } from "./states.ts";
import type { TriggerRule } from "./trigger-rules.ts";

/** Tasks further up that must satisfy a rule of their own, besides the task's trigger rule. */
interface Guard {
  readonly task: TaskManifest;
  readonly parents: readonly string[];
  readonly rule: TriggerRule;
}

export interface Setup {
  readonly id: string;
  readonly teardowns: readonly string[];
  /** The tasks between it and a teardown, or all below it if it has none. They need what it makes. */
  readonly users: ReadonlySet<string>;
}

type Edges = Pick<Graph, "tasks" | "linksBelow" | "parents" | "ancestors" | "descendants">;

export function findSetups({ tasks, linksBelow, ancestors, descendants }: Edges): Setup[] {
  const isTeardown = (taskId: string): boolean => tasks.get(taskId)?.role === "teardown";
  return [...tasks.values()]
    .filter(({ role }) => role === "setup")
    .map(({ id }) => {
      const teardowns = [...new Set(linksBelow(id).flatMap((link) => link.children))].filter(
        isTeardown,
      );
      const above = teardowns.length > 0 ? ancestors(teardowns) : undefined;
      const between = descendants([id], above && ((taskId) => above.has(taskId)));
      return { id, teardowns, users: new Set([...between].filter((other) => !isTeardown(other))) };
    });
}

export function findGuards(graph: Edges, setups: readonly Setup[]): Guard[] {
  const needed = new Map<string, string[]>();
  for (const { id, users } of setups) {
    for (const taskId of users) {
      if (!needed.has(taskId)) needed.set(taskId, []);
      needed.get(taskId)?.push(id);
    }
  }
  const guards: Guard[] = [];
  for (const task of graph.tasks.values()) {
    const wantsSetups = task.triggerRule === "all_done_setup_success";
    if (task.triggerRule === "always" || !(wantsSetups || needed.has(task.id))) continue;
    const parents = new Set(graph.parents([task.id]));
    const indirect = (taskIds: Iterable<string> = []): string[] =>
      [...taskIds].filter((taskId) => !parents.has(taskId));
    guards.push({ task, parents: indirect(needed.get(task.id)), rule: "all_success" });

    const own = [...parents].filter((taskId) => graph.tasks.get(taskId)?.role === "setup");
    if (wantsSetups) guards.push({ task, parents: own, rule: "one_success" });
    if (task.role !== "teardown") continue;
    // A parent may end as `upstream_failed` while a task above it is still using the setup.
    const above = graph.ancestors([task.id]);
    const between = graph.descendants(own, (taskId) => above.has(taskId));
    guards.push({ task, parents: indirect(between), rule: "all_done" });
  }
  return guards.filter(({ parents }) => parents.length > 0);
}

/**
 * Lists the setups and teardowns that must run again with the tasks that are `reopened`. A setup
 * whose teardowns have not begun is left alone, since what it made is still there.
 */
export function setupsToRepeat(
  setups: readonly Setup[],
  stateOf: (taskId: string) => TaskState | "removed",
  reopened: Iterable<string>,
): string[] {
  const open = new Set(reopened);
  const before = open.size;
  // An inner setup needs the outer ones, which come before it.
  for (const { id, teardowns, users } of setups.toReversed()) {
    const isIntact = teardowns.length > 0 && teardowns.every((one) => stateOf(one) === "pending");
    if (!open.has(id) && (isIntact || ![...users].some((taskId) => open.has(taskId)))) continue;
    for (const taskId of [id, ...teardowns]) open.add(taskId);
  }
  return [...open].slice(before).filter((taskId) => stateOf(taskId) !== "pending");
}

/** Lists the teardowns that go on when their run is stopped: all but those with nothing to remove. */
export function teardownsToKeep(
  { tasks, setups }: Graph,
  hasSucceeded: (setupId: string) => boolean,
): string[] {
  const paired = new Set(setups.flatMap(({ teardowns }) => teardowns));
  const due = new Set(setups.flatMap(({ id, teardowns }) => (hasSucceeded(id) ? teardowns : [])));
  return [...tasks.values()].flatMap(({ id, role }) =>
    role === "teardown" && (due.has(id) || !paired.has(id)) ? id : [],
  );
}
