import assert from "node:assert/strict";
import { type Interval, intervalForTrigger } from "@millrace/core/engine";
import { referenceTicks } from "../reference-ticks.ts";
import { assertRefused } from "../suite.ts";
import {
  INTERVALS_PER_CASE,
  type TimetableCase,
  timetableOf,
  toIso,
  upcomingIntervals,
} from "./timetable-case.ts";

type Case = TimetableCase & {
  readonly schedule: string;
  readonly airflowGives: { readonly error?: string };
};

/** Airflow's answers here are wrong, so the intervals are held to the schedule itself. */
export function checkTimetableFault(vector: Case): void {
  if (vector.kind === "invalid" || vector.airflowGives.error) {
    return assertRefused(() => timetableOf(vector));
  }
  const timetable = timetableOf(vector);
  if (vector.kind === "manual") {
    const now = Date.parse(vector.triggeredAt);
    const interval = intervalForTrigger(timetable, now);
    return assertTickToTick(vector, [interval], interval.start, now);
  }
  const intervals = upcomingIntervals(timetable, vector);
  const [first, last] = [intervals[0], intervals.at(-1)];
  assert.ok(first && last && intervals.length === INTERVALS_PER_CASE, "The schedule ended early.");
  const from = vector.catchup && vector.startDate ? Date.parse(vector.startDate) : first.start;
  assertTickToTick(vector, intervals, from, last.end);
  // Without catch-up, the first interval is the only one that has ended.
  if (!vector.catchup) assertTickToTick(vector, [first], first.start, Date.parse(vector.now));
}

/** The intervals are exactly those between the ticks from `from` to `to`: whole, joined, on time. */
function assertTickToTick(vector: Case, intervals: Interval[], from: number, to: number): void {
  const ticks = referenceTicks(vector.schedule, vector.timezone, from, to);
  const expected = ticks.slice(1).map((end, index) => ({ start: ticks[index] ?? end, end }));
  assert.deepEqual(intervals.map(toIso), expected.map(toIso));
}
