import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { strftime } from "../time/strftime.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../time/zone.ts";
import { intervalForTrigger, intervalsBetween, nextInterval } from "./intervals.ts";
import { parseTimetable } from "./timetable.ts";

const at = (text) => Date.parse(`${text}Z`);
const span = (start, end) => ({ start: at(start), end: at(end) });

/** The runs that a scheduler makes as its clock moves minute by minute. */
function runsBetween(timetable, from, to, earlier = null) {
  const runs = [];
  for (let now = from; now <= to; now += MINUTE_MS) {
    for (;;) {
      const next = nextInterval(timetable, runs.at(-1) ?? earlier, now);
      if (!next || next.end > now) break;
      runs.push({ ...next, createdAt: now });
    }
  }
  return runs;
}

describe("a running scheduler", () => {
  test.each([
    ["0 7,9 * * *", ["07:00", "09:00"]],
    ["20 */4 * * *", ["00:20", "04:20", "08:20", "12:20", "16:20", "20:20"]],
  ])("keeps %s on local time when the clocks go forward", (schedule, times) => {
    const timezone = "America/Los_Angeles";
    const timetable = parseTimetable({ schedule, timezone });
    const [, ...runs] = runsBetween(timetable, at("2023-03-11T08:00"), at("2023-03-14T07:00"));
    expect(runs.map((run) => strftime(run.createdAt, "%d %R", timezone))).toEqual(
      [11, 12, 13].flatMap((day) => times.map((time) => `${day} ${time}`)),
    );
  });

  test("gives a daily run one whole day, once it has closed", () => {
    const timetable = parseTimetable({
      schedule: "@daily",
      startDate: "2024-05-01",
      catchup: true,
    });
    expect(runsBetween(timetable, at("2024-05-01T00:00"), at("2024-05-04T12:00"))).toEqual(
      [1, 2, 3].map((day) => {
        const start = at(`2024-05-0${day}T00:00`);
        return { start, end: start + DAY_MS, createdAt: start + DAY_MS };
      }),
    );
  });

  test.each(["* * * * *", { every: "1m" }])("runs %j once after a pause", (schedule) => {
    const now = at("2024-05-01T10:05:20");
    const last = span("2024-05-01T09:59", "2024-05-01T10:00");
    expect(runsBetween(parseTimetable({ schedule }), now, now, last)).toEqual([
      { ...span("2024-05-01T10:04", "2024-05-01T10:05"), createdAt: now },
    ]);
  });

  test("keeps a period's rhythm through a pause, and backfills to the same rhythm", () => {
    const timetable = parseTimetable({ schedule: { every: "1d" }, startDate: "2024-06-01T05:00" });
    const first = nextInterval(timetable, null, at("2024-05-20T00:00"));
    const resumed = nextInterval(timetable, first, at("2024-06-04T12:00"));
    const missed = span("2024-06-02T05:00", "2024-06-03T05:00");
    expect(resumed).toEqual(span("2024-06-03T05:00", "2024-06-04T05:00"));
    expect([...intervalsBetween(timetable, 0, resumed.start, resumed)]).toEqual([
      first,
      missed,
      resumed,
    ]);
    expect(intervalForTrigger(timetable, 0, at("2024-06-03T00:00"), resumed)).toEqual(missed);
  });
});

describe("any schedule", () => {
  const seeded = { seed: 5, numRuns: 500 };
  const schedule = fc.constantFrom(
    "@hourly",
    "@daily",
    "*/20 2 * * *",
    "30 1 * * *",
    "0 */2 * * *",
    "15 0 L * Sun",
    { every: "7h" },
    { every: "90s" },
  );
  const timezone = fc.constantFrom("UTC", "America/New_York", "Australia/Lord_Howe");
  const instant = fc
    .tuple(
      fc.constantFrom(
        "2024-03-10T07:00",
        "2024-11-03T06:00",
        "2024-04-06T15:00",
        "2024-10-05T15:30",
      ),
      fc.integer({ min: -30 * HOUR_MS, max: 30 * HOUR_MS }),
    )
    .map(([clockChange, distance]) => at(clockChange) + distance);
  const timetable = fc
    .record({
      schedule,
      timezone,
      catchup: fc.boolean(),
      startDate: fc.constant("2024-01-01T00:07"),
    })
    .map(parseTimetable);

  test("scheduled runs, backfills and dated triggers agree", () => {
    fc.assert(
      fc.property(timetable, instant, (table, date) => {
        let last = intervalForTrigger(table, 0, date);
        expect(last.start <= date && date < last.end).toBe(true);
        const listed = intervalsBetween(table, date + 1, Infinity)[Symbol.iterator]();
        for (let count = 0; count < 5; count++) {
          const next = nextInterval(table, last, last.end);
          expect(next.start).toBe(last.end);
          expect(next.end).toBeGreaterThan(next.start);
          expect(listed.next().value).toEqual(next);
          expect(intervalForTrigger(table, 0, next.start)).toEqual(next);
          last = next;
        }
      }),
      seeded,
    );
  });

  test("a change of schedule never overlaps, and with catch-up leaves no hole", () => {
    const delay = fc.integer({ min: 0, max: 3 * DAY_MS });
    fc.assert(
      fc.property(timetable, timetable, instant, delay, (before, after, date, wait) => {
        const last = intervalForTrigger(before, 0, date);
        const next = nextInterval(after, last, last.end + wait);
        expect(next.start).toBeGreaterThanOrEqual(last.end);
        expect(next.end).toBeGreaterThan(next.start);
        if (after.catchup) expect(next.start).toBe(last.end);
      }),
      seeded,
    );
  });
});

test.each([undefined, "@once", [{ uri: "s3://a" }]])(
  "%j is triggered for an instant",
  (schedule) => {
    const timetable = parseTimetable({ schedule });
    expect(intervalForTrigger(timetable, 5)).toEqual({ start: 5, end: 5 });
    expect(intervalForTrigger(timetable, 5, 0)).toEqual({ start: 0, end: 0 });
    expect(nextInterval(timetable, { start: 0, end: 0 }, 5)).toBeNull();
  },
);

test("a backfill stays within the DAG's dates", () => {
  const dates = { startDate: "2024-05-01T03:00", endDate: "2024-05-03" };
  const all = (schedule) => [...intervalsBetween(parseTimetable({ schedule, ...dates }), 0, 4e12)];
  expect(all("@daily")).toEqual([
    span("2024-05-02T00:00", "2024-05-03T00:00"),
    span("2024-05-03T00:00", "2024-05-04T00:00"),
  ]);
  expect(all("0 5 * * *").at(-1)).toEqual(span("2024-05-03T05:00", "2024-05-04T05:00"));
  expect(all("@hourly").at(-1)).toEqual(span("2024-05-03T23:00", "2024-05-04T00:00"));
  expect(all("@once")).toEqual([span("2024-05-01T03:00", "2024-05-01T03:00")]);
  expect(all(undefined)).toEqual([]);
});
