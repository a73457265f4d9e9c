import type { Interval, RunState } from "@millrace/core/engine";

export type Reprocess = "none" | "failed" | "completed";

/** An interval that has, or once had, a scheduled or backfill run. */
export interface Claim extends Interval {
  readonly state: RunState;
  /** This is null once the run has been cleaned away. */
  readonly run: number | null;
}

export type PlannedInterval =
  | (Interval & { readonly action: "create"; readonly state: null })
  | (Claim & { readonly action: "rerun" | "keep" });

/**
 * Plans how to cover each wanted interval exactly once. Where the schedule has changed, old runs
 * count for the time that they cover. Both lists are in order and free of overlaps.
 */
export function planBackfill(
  wanted: Iterable<Interval>,
  claims: readonly Claim[],
  reprocess: Reprocess,
): PlannedInterval[] {
  const redo: RunState[] = { none: [], failed: ["failed"], completed: ["failed", "success"] }[
    reprocess
  ] as RunState[];
  const planned: PlannedInterval[] = [];
  let coveredTo = -Infinity;
  let next = 0;
  const create = (start: number, end: number): void =>
    void planned.push({ start, end, action: "create", state: null });

  for (const { start, end } of wanted) {
    let isClaimed = false;
    for (
      let claim = claims[next];
      claim && (claim.start < end || claim.start === start);
      claim = claims[++next]
    ) {
      if (claim.end <= start && claim.start < start) continue;
      if (claim.start > Math.max(start, coveredTo)) create(Math.max(start, coveredTo), claim.start);
      planned.push({ ...claim, action: redo.includes(claim.state) ? "rerun" : "keep" });
      coveredTo = Math.max(coveredTo, claim.end);
      isClaimed = true;
    }
    // The interval of a schedule that runs once is a single instant.
    if (start === end ? !isClaimed : coveredTo < end) create(Math.max(start, coveredTo), end);
  }
  return planned;
}
