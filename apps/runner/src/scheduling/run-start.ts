import type { RunType } from "@millrace/core/engine";

export interface QueuedRun {
  readonly type: RunType;
  /** The run ran before, and someone cleared it. */
  readonly isRerun: boolean;
  readonly backfill: { readonly id: number; readonly maxActiveRuns: number | null } | null;
}

export interface DagOccupancy {
  readonly isLoaded: boolean;
  readonly isPaused: boolean;
  readonly maxActiveRuns: number;
  readonly running: readonly { readonly runId: string; readonly backfillId: number | null }[];
}

export type RunBlocker =
  | { readonly kind: "not-loaded" }
  | { readonly kind: "paused" }
  | {
      readonly kind: "dag-full" | "backfill-full";
      readonly limit: number;
      readonly runIds: readonly string[];
    };

/** Returns what keeps a queued run from starting. A pause holds back only automatic runs. */
export function runBlocker(run: QueuedRun, dag: DagOccupancy): RunBlocker | null {
  if (!dag.isLoaded) return { kind: "not-loaded" };
  const isAutomatic = !run.isRerun && (run.type === "scheduled" || run.type === "asset_triggered");
  if (dag.isPaused && isAutomatic) return { kind: "paused" };
  if (dag.running.length >= dag.maxActiveRuns) {
    return {
      kind: "dag-full",
      limit: dag.maxActiveRuns,
      runIds: dag.running.map(({ runId }) => runId),
    };
  }
  const limit = run.backfill?.maxActiveRuns ?? Infinity;
  const siblings = dag.running.filter(({ backfillId }) => backfillId === run.backfill?.id);
  return siblings.length < limit
    ? null
    : { kind: "backfill-full", limit, runIds: siblings.map(({ runId }) => runId) };
}
