import { intervalForTrigger, intervalsBetween, parseTimetable } from "@millrace/core/engine";
import fc from "fast-check";
import { expect, test } from "vitest";
import { referenceTicks } from "./reference-ticks.ts";

const HOUR = 3_600_000;

test.each([
  ["America/New_York", "2024-03-10T07:00Z"],
  ["America/New_York", "2024-11-03T06:00Z"],
  ["Europe/Berlin", "2024-10-27T01:00Z"],
  ["Australia/Lord_Howe", "2024-04-06T15:00Z"],
  ["Australia/Lord_Howe", "2024-10-05T15:30Z"],
  ["America/Santiago", "2024-09-08T04:00Z"],
  ["America/Havana", "2024-11-03T05:00Z"],
  ["Antarctica/Troll", "2024-03-31T01:00Z"],
])("any cron stays on its schedule in %s around %s", (timezone, clockChange) => {
  const minute = fc.constantFrom("0", "30", "10,40", "*/20", "59", "0-2,58-59");
  const hour = fc.constantFrom("*", "0", "1", "2", "1-3", "*/2", "23,0");
  const [from, to] = [-26, 26].map((hours) => Date.parse(clockChange) + hours * HOUR);
  fc.assert(
    fc.property(minute, hour, (minutes, hours) => {
      const schedule = `${minutes} ${hours} * * *`;
      const timetable = parseTimetable({ schedule, timezone });
      const intervals = [...intervalsBetween(timetable, from, to)];
      expect(intervals.map(({ start }) => start)).toEqual(
        referenceTicks(schedule, timezone, from, to),
      );
      // These search backwards.
      for (const interval of intervals) {
        expect(intervalForTrigger(timetable, interval.end)).toEqual(interval);
        expect(intervalForTrigger(timetable, 0, interval.end - 1)).toEqual(interval);
      }
    }),
    { seed: Date.parse(clockChange) / 60_000, numRuns: 15 },
  );
});
