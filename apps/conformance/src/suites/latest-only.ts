import assert from "node:assert/strict";
import { isOvertaken, parseTimetable, type RunType } from "@millrace/core/engine";

interface LatestOnlyCase {
  readonly cron?: string;
  readonly everyMinutes?: number;
  readonly timezone: string;
  readonly type: RunType;
  readonly start: string;
  readonly end: string;
  readonly now: string;
  readonly expected: "run" | "skipped";
}

export function checkLatestOnly(vector: LatestOnlyCase): void {
  const { cron, everyMinutes = 0, timezone, type } = vector;
  const timetable = parseTimetable({ schedule: cron ?? { every: `${everyMinutes}m` }, timezone });
  const run = { type, start: Date.parse(vector.start), end: Date.parse(vector.end) };
  assert.equal(
    isOvertaken(timetable, run, Date.parse(vector.now)) ? "skipped" : "run",
    vector.expected,
  );
}
