import type { TaskState } from "@millrace/core";
import type { Graph, RunState, RunType } from "@millrace/core/engine";

export interface ClearScope {
  /** If this is omitted, every task is cleared. */
  readonly taskIds?: readonly string[];
  readonly upstream?: boolean;
  readonly downstream?: boolean;
  /** This also clears the tasks that could not run because another failed. */
  readonly onlyFailed?: boolean;
  readonly onlyRunning?: boolean;
}

/** Gives the states that a clear takes, or undefined when it takes any. */
export function statesToClear(scope: ClearScope): TaskState[] | undefined {
  if (scope.onlyFailed) return ["failed", "upstream_failed"];
  return scope.onlyRunning ? ["running", "queued"] : undefined;
}

/** The ids of the tasks that a clear reaches, in the graph's order. */
export function tasksToClear(
  graph: Graph,
  states: ReadonlyMap<string, string>,
  scope: ClearScope,
): string[] {
  const named = scope.taskIds ?? [...graph.tasks.keys()];
  const reached = new Set([
    ...named,
    ...(scope.upstream ? graph.ancestors(named) : []),
    ...(scope.downstream ? graph.descendants(named) : []),
  ]);
  const wanted: readonly string[] | undefined = statesToClear(scope);
  return [...graph.tasks.keys()].filter(
    (id) => reached.has(id) && wanted?.includes(states.get(id) ?? "pending") !== false,
  );
}

/**
 * Lists the tasks downstream of `changed` that never ran because of their upstream tasks. Their
 * verdict no longer holds, so they are decided again.
 */
export function verdictsToReopen(
  graph: Graph,
  endedWithoutRunning: (taskId: string) => boolean,
  changed: readonly string[],
): string[] {
  const below = graph.descendants(changed, endedWithoutRunning);
  for (const taskId of changed) below.delete(taskId);
  return [...below];
}

/**
 * Picks the runs of a span that a clear takes. A cancelled one never ran, and the test of an interval
 * that has a real run would run it twice.
 */
export function runsToClear<Run extends { type: RunType; state: RunState; interval_start: number }>(
  all: readonly Run[],
): Run[] {
  const runs = all.filter(({ state }) => state !== "cancelled");
  const real = new Set(runs.filter(({ type }) => type !== "test").map((run) => run.interval_start));
  return runs.filter((run) => run.type !== "test" || !real.has(run.interval_start));
}
