export const finalTaskStates = ["success", "failed", "skipped", "upstream_failed"] as const;
export type FinalTaskState = (typeof finalTaskStates)[number];

export const openTaskStates = [
  /** Waits for its upstream tasks. */
  "pending",
  /** Ready, and waits for a slot. */
  "scheduled",
  /** Has a slot, and waits for a worker to pick it up. */
  "queued",
  "running",
  "up_for_retry",
  /** A sensor between two pokes. */
  "up_for_reschedule",
] as const;
export type TaskState = (typeof openTaskStates)[number] | FinalTaskState;

/** A cancelled run never started, since its backfill was cancelled. */
export const runStates = ["queued", "running", "success", "failed", "cancelled"] as const;
export type RunState = (typeof runStates)[number];

export const runTypes = ["scheduled", "backfill", "manual", "asset_triggered", "test"] as const;
export type RunType = (typeof runTypes)[number];

export function isFinal(state: TaskState): state is FinalTaskState {
  return (finalTaskStates as readonly TaskState[]).includes(state);
}

/** The task failed, or could not run because one above it did. */
export function isFailure(state: TaskState): boolean {
  return state === "failed" || state === "upstream_failed";
}
