import { nextInterval } from "../schedule/intervals.ts";
import type { Interval, Timetable } from "../schedule/types.ts";
import type { RunType } from "./states.ts";

/**
 * Tells whether the interval after the run's own is due already, so that its `latestOnly` tasks are
 * skipped. Whoever triggers a run by hand wants all of it.
 */
export function isOvertaken(
  timetable: Timetable,
  run: Interval & { readonly type: RunType },
  now: number,
): boolean {
  if (run.type === "manual") return false;
  const next = nextInterval({ ...timetable, catchup: true }, run, now);
  return next !== null && next.end <= now;
}
