import { type ErrorRecord, type MillraceError, refusal, toErrorRecord } from "../errors.ts";
import type { Graph } from "./graph.ts";
import type { CallbackName, DagManifest } from "./manifest.ts";
import { isFailure, type TaskState } from "./states.ts";

const MAX_NAMED = 5;

export interface RunEnd {
  readonly state: "success" | "failed";
  /** This is set only if the DAG has the callback. */
  readonly callback?: CallbackName;
  /** The failure callback receives this error. */
  readonly error?: ErrorRecord;
}

/** Once every task has ended, the leaves alone decide the run. */
export function endOfRun(
  manifest: Pick<DagManifest, "id" | "callbacks">,
  graph: Graph,
  states: ReadonlyMap<string, TaskState>,
): RunEnd {
  const hasFailed = graph.leaves.some((taskId) => isFailure(states.get(taskId) ?? "pending"));
  const name = hasFailed ? "onFailure" : "onSuccess";
  const callback = manifest.callbacks.includes(name) ? name : undefined;
  if (!hasFailed) return { state: "success", callback };
  const failed = [...graph.tasks.keys()].filter((taskId) => states.get(taskId) === "failed");
  const error = { ...toErrorRecord(runFailure(manifest.id, failed)), stack: "" };
  return { state: "failed", callback, error };
}

function runFailure(dagId: string, failedTaskIds: readonly string[]): MillraceError {
  const named = failedTaskIds
    .slice(0, MAX_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  const more =
    failedTaskIds.length > MAX_NAMED ? ` and ${failedTaskIds.length - MAX_NAMED} more` : "";
  return refusal(
    "run/failed",
    `A run of DAG "${dagId}" failed${named && ` at ${named}${more}`}.`,
    "Read the failed task's log, mend the cause, then clear the task.",
  );
}
