// Decides which successful runs move their DAG's state.
import type { RunType } from "@millrace/core/engine";

/** What became of the values that a run set. They are "staged" until it succeeds by its own tasks. */
export type StateOutcome =
  "staged" | "saved" | "test" | "backfill" | "marked" | "older" | "overtaken";

export interface SucceededRun {
  readonly key: number;
  readonly type: RunType;
  readonly isBackfill: boolean;
  /** One of its tasks was given its state by hand. */
  readonly hasMarks: boolean;
  /** It was cleared, and a later run has succeeded or has used the state. */
  readonly isOlderRerun: boolean;
  /** Its interval lies before that of the run which last moved the state. */
  readonly isForEarlierTime: boolean;
  readonly startedAt: number;
  /** The last change that it could read, or null if it read nothing. */
  readonly stateAsOf: number | null;
}

/** Returns the reason why a run moves none of its keys. */
export function stateHeldBy(run: SucceededRun): StateOutcome | null {
  if (run.type === "test") return "test";
  if (run.type === "backfill" || run.isBackfill) return "backfill";
  if (run.hasMarks) return "marked";
  // A catch-up goes on in order, even after a manual run of the latest interval.
  const isDatedBack = run.isForEarlierTime && run.type !== "scheduled";
  return run.isOlderRerun || isDatedBack ? "older" : null;
}

/** Tells whether a key has a value that this run did not see, and so must not replace. */
export function isOvertaken(
  run: Pick<SucceededRun, "key" | "startedAt" | "stateAsOf">,
  current: { id: number; run: number | null; created_at: number } | undefined,
): boolean {
  if (!current || current.run === run.key) return false;
  if (run.stateAsOf !== null) return current.id > run.stateAsOf;
  return current.created_at >= run.startedAt && (current.run === null || current.run > run.key);
}

/** Each sentence says why a run that set values left the state, or a part of it, as it was. */
export const STATE_HELD: Record<Exclude<StateOutcome, "saved">, string> = {
  staged: "The state that it set was not saved, since the run was marked by hand.",
  marked: "The state that it set was not saved, since one of its tasks was marked by hand.",
  test: "The state that it set was not saved, since it is a test.",
  backfill: "The state that it set was not saved, since it belongs to a backfill.",
  older: "The state that it set was not saved, since a later run has gone on from there.",
  overtaken:
    "Some of the state that it set was not saved, since a later run or a person has changed those keys.",
};
