import type { ReactNode } from "react";
import type { Reply } from "../api/client.ts";

export type State = Reply<"GET /api/ui/dags/{dag_id}/grid">["legend"][number];

/** The most pressing first. */
export const STATE_NAMES: Readonly<Record<State, string>> = {
  failed: "Failed",
  upstream_failed: "Upstream failed",
  up_for_retry: "Will retry",
  running: "Running",
  up_for_reschedule: "Sensing",
  queued: "Queued",
  scheduled: "Ready",
  pending: "Waiting",
  success: "Success",
  skipped: "Skipped",
};
export const STATES = Object.keys(STATE_NAMES) as State[];

export function mostPressing(states: readonly (State | undefined)[]): State | undefined {
  return STATES.find((state) => states.includes(state));
}

export function isOver(state: State): boolean {
  return ["success", "failed", "skipped", "upstream_failed"].includes(state);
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
