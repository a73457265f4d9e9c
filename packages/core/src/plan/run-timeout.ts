import type { Graph } from "./graph.ts";
import type { DagManifest } from "./manifest.ts";
import { teardownsToKeep } from "./setups.ts";
import type { TaskState } from "./states.ts";

/** Gives the state in which a run's timeout leaves an open task, or undefined if the task goes on. */
export function statesAtTimeout(
  { behaviours }: Pick<DagManifest, "behaviours">,
  graph: Graph,
  hasSucceeded: (setupId: string) => boolean,
): (taskId: string, state: TaskState) => "failed" | "upstream_failed" | "skipped" | undefined {
  if (behaviours.onRunTimeout === "skipAll") return () => "skipped";
  const kept = new Set(teardownsToKeep(graph, hasSucceeded));
  return (taskId, state) => {
    if (kept.has(taskId)) return undefined;
    return state === "pending" ? "upstream_failed" : "failed";
  };
}
