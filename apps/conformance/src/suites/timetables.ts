import assert from "node:assert/strict";
import { intervalForTrigger, type Timetable } from "@millrace/core/engine";
import { assertRefused } from "../suite.ts";
import {
  fromIso,
  type IsoInterval,
  type TimetableCase,
  timetableOf,
  toIso,
  upcomingIntervals,
} from "./timetable-case.ts";

type Case = TimetableCase & { readonly expected: unknown };

export function checkTimetable(vector: Case): void {
  if (vector.kind === "invalid") return assertRefused(() => timetableOf(vector));
  if (vector.kind === "next") return checkUpcoming(vector);
  const interval = intervalForTrigger(timetableOf(vector), Date.parse(vector.triggeredAt));
  assert.deepEqual(toIso(interval), toIso(fromIso(vector.expected as IsoInterval)));
}

function checkUpcoming(vector: Case & { kind: "next" }): void {
  const recorded = vector.expected as (IsoInterval & { runAfter: string })[];
  // Millrace's difference: where Airflow overlaps the last interval, it starts at that one's end.
  const lastEnd = vector.lastInterval ? Date.parse(vector.lastInterval.end) : -Infinity;
  const expected = recorded.map((run) => ({
    ...toIso({ start: Math.max(Date.parse(run.start), lastEnd), end: Date.parse(run.end) }),
    runAfter: new Date(run.runAfter).toISOString(),
  }));
  const actual = upcomingIntervals(uncheckedTimetable(vector), vector)
    .map(toIso)
    .map((interval) => ({ ...interval, runAfter: interval.end }));
  assert.deepEqual(actual, expected);
}

/** A DAG with catch-up and no start date is refused at load. Its timetable still has an answer. */
function uncheckedTimetable(vector: Case): Timetable {
  return { ...timetableOf({ ...vector, catchup: false }), catchup: vector.catchup ?? false };
}
