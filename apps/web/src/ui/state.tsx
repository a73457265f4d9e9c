import type { ReactNode } from "react";
import type { Reply } from "../api/client.ts";

type Grid = Reply<"GET /api/ui/dags/{dag_id}/grid">;
type TaskState = Grid["legend"][number];
export type State = TaskState | Grid["runs"][number]["state"];

/** The most pressing first. */
export const TASK_STATE_NAMES: Readonly<Record<TaskState, string>> = {
  failed: "Failed",
  upstream_failed: "Upstream failed",
  up_for_retry: "Will retry",
  running: "Running",
  up_for_reschedule: "On hold",
  queued: "Queued",
  scheduled: "Ready",
  pending: "Waiting",
  success: "Success",
  skipped: "Skipped",
};
export const STATES = Object.keys(TASK_STATE_NAMES) as TaskState[];
export const STATE_NAMES: Readonly<Record<State, string>> = {
  ...TASK_STATE_NAMES,
  cancelled: "Cancelled",
};

export function mostPressing(states: readonly (State | undefined)[]): State | undefined {
  return STATES.find((state) => states.includes(state));
}

export function isOver(state: State): boolean {
  return ["success", "failed", "skipped", "upstream_failed", "cancelled"].includes(state);
}

/** Each state has a sign of its own, besides its colour. */
export function Square({ state }: { state: State }): ReactNode {
  return <span className="square" data-state={state} role="img" aria-label={STATE_NAMES[state]} />;
}

export function StateBadge({ state }: { state: State }): ReactNode {
  return (
    <span className="state">
      <span className="square" data-state={state} />
      {STATE_NAMES[state]}
    </span>
  );
}
