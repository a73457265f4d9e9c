import { type DagManifest, type Interval, nextInterval } from "@millrace/core/engine";

interface DueIntervals {
  /** Each of these intervals gets a run. */
  readonly create: readonly Interval[];
  /** Time that the schedule passed over with no run, and why. It shows as a gap to backfill. */
  readonly passed: readonly (Interval & { why: "busy" | "missed" })[];
  /** The timetable's new cursor. */
  readonly last: Interval | null;
  readonly next: Interval | null;
  /** This is null if the schedule has ended or waits for a run to end, so that no timer is needed. */
  readonly checkAt: number | null;
}

/** `active` counts the DAG's queued and running runs, without those of backfills. Past `most` intervals the rest stay due. */
export function dueIntervals(
  dag: Pick<DagManifest, "timetable" | "maxActiveRuns" | "whenBusy">,
  cursor: Interval | null,
  active: number,
  now: number,
  most = Infinity,
): DueIntervals {
  const { timetable, maxActiveRuns } = dag;
  const create: Interval[] = [];
  const passed: DueIntervals["passed"][number][] = [];
  let last = cursor;

  for (;;) {
    const next = nextInterval(timetable, last, now);
    if (!next || next.end > now) return { create, passed, last, next, checkAt: next?.end ?? null };
    const load = active + create.length;
    // A long catch-up stays in the cursor and is fed in as runs end, instead of flooding the queue.
    if (timetable.catchup && load > maxActiveRuns)
      return { create, passed, last, next, checkAt: null };
    if (create.length >= most) return { create, passed, last, next, checkAt: now };

    const following =
      last && timetable.trigger && nextInterval({ ...timetable, catchup: true }, last, now);
    if (last && next.start > (following ? following.start : last.end))
      passed.push({ start: last.end, end: next.start, why: "missed" });
    if (dag.whenBusy === "skip" && !timetable.catchup && load >= maxActiveRuns)
      passed.push({ ...next, why: "busy" });
    else create.push(next);
    last = next;
  }
}
