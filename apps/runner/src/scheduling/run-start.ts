import type { RunType } from "@millrace/core/engine";

export interface QueuedRun {
  readonly type: RunType;
  readonly start: number;
  /** The run ran before, and someone cleared it. */
  readonly isRerun: boolean;
  readonly backfill: { readonly id: number; readonly maxActiveRuns: number | null } | null;
}

export interface RunningRun {
  readonly key: number;
  readonly runId: string;
  readonly backfillId: number | null;
  /** The start of its interval. */
  readonly start: number;
  /** It can only wait for the previous run. */
  readonly isParked: boolean;
  /** It is parked, or waits for its turn at the state while another is. */
  readonly lendsPlace: boolean;
  /** It waits for the previous run, which may have changed since it last looked. */
  readonly mayGoOn: boolean;
}

export interface DagOccupancy {
  readonly isLoaded: boolean;
  readonly isPaused: boolean;
  readonly maxActiveRuns: number;
  readonly running: readonly RunningRun[];
}

export type RunBlocker =
  | { readonly kind: "not-loaded" }
  | { readonly kind: "paused" }
  | {
      readonly kind: "dag-full" | "backfill-full";
      readonly limit: number;
      readonly runIds: readonly string[];
      /** It belongs to a backfill, which gets only the room that other runs leave. */
      readonly yields?: boolean;
    };

/** Returns what keeps a queued run from starting. A pause holds back only automatic runs. */
export function runBlocker(run: QueuedRun, dag: DagOccupancy): RunBlocker | null {
  if (!dag.isLoaded) return { kind: "not-loaded" };
  const isAutomatic = !run.isRerun && (run.type === "scheduled" || run.type === "asset_triggered");
  if (dag.isPaused && isAutomatic) return { kind: "paused" };
  const rivals = rivalsOf(run.start, dag.running);
  if (rivals.length >= dag.maxActiveRuns) {
    return {
      kind: "dag-full",
      limit: dag.maxActiveRuns,
      runIds: rivals.map(({ runId }) => runId),
      yields: run.backfill !== null,
    };
  }
  const limit = run.backfill?.maxActiveRuns ?? Infinity;
  const siblings = rivals.filter(({ backfillId }) => backfillId === run.backfill?.id);
  return siblings.length < limit
    ? null
    : { kind: "backfill-full", limit, runIds: siblings.map(({ runId }) => runId) };
}

/**
 * Lists the runs that count against a limit for the run whose interval begins at `start`. A run that
 * lends its place keeps it from later runs. It yields to earlier ones, since it may be waiting for them.
 */
export function rivalsOf(start: number, running: readonly RunningRun[]): RunningRun[] {
  return running.filter((other) => !(other.lendsPlace && other.start > start));
}

/** A parked run goes on only when the runs that took its place have left it room. */
export function mayResume(run: RunningRun, { running, maxActiveRuns }: DagOccupancy): boolean {
  const others = running.filter(
    (other) => !other.isParked && !(other.lendsPlace && other.start >= run.start),
  );
  return !run.isParked || others.length < maxActiveRuns;
}
