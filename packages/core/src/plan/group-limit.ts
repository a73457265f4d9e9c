import { refusal, toErrorRecord } from "../errors.ts";
import { limits } from "../limits.ts";
import type { Graph } from "./graph.ts";
import type { AttemptOutcome } from "./transition.ts";

/** Fails the expansion of a mapped group that would have too many instances. Others pass as they are. */
export function withinGroupLimit(
  graph: Graph,
  taskId: string,
  outcome: AttemptOutcome,
): AttemptOutcome {
  if (outcome.kind !== "expanded") return outcome;
  const tasks = graph.mappedGroups.get(taskId)?.length ?? 0;
  const { length } = outcome.items;
  if (tasks * length <= limits.groupInstances) return outcome;
  const error = refusal(
    "map/too-wide",
    `Mapped group "${taskId}" would take ${length} items through ${tasks} tasks, over the limit of ${limits.groupInstances} instances.`,
    "Map over batches of items instead.",
  );
  return { kind: "failed", error: { ...toErrorRecord(error), stack: "" } };
}
