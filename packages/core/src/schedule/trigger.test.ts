// The expected ticks are those of Airflow 3's CronTriggerTimetable and DeltaTriggerTimetable.
import { expect, test } from "vitest";
import { intervalForTrigger, intervalsBetween, nextInterval } from "./intervals.ts";

const at = (time) => Date.parse(`2024-05-${time}Z`);
const daily = {
  schedule: { kind: "cron", expression: "0 5 * * *" },
  timezone: "UTC",
  startDate: null,
  endDate: null,
  catchup: false,
  trigger: { graceMs: null },
  manualRuns: "exact",
} as const;
const sixHours = { schedule: { kind: "every", ms: 6 * 3_600_000 } };

test.each([
  ["a tick just past", {}, "10T07:00", ["10T05:00", "11T05:00"]],
  ["a tick long past", {}, "10T08:00", ["11T05:00", "12T05:00"]],
  ["run_immediately", { trigger: { graceMs: 2 ** 50 } }, "10T23:00", ["10T05:00", "11T05:00"]],
  ["a start date", { startDate: at("01T00:00") }, "10T23:00", ["10T05:00", "11T05:00"]],
  ["catch-up", { startDate: at("01T06:00"), catchup: true }, "10T08:00", ["02T05:00", "03T05:00"]],
  ["a delta", { ...sixHours, startDate: at("01T00:00") }, "10T08:07", ["10T08:07", "10T14:07"]],
  [
    "a delta ahead",
    { ...sixHours, startDate: at("12T01:00") },
    "10T08:07",
    ["12T01:00", "12T07:00"],
  ],
])("runs stand for ticks: %s", (_name, settings, now, ticks) => {
  let last = null;
  const next = () => (last = nextInterval({ ...daily, ...settings }, last, at(now)));
  expect([next(), next()]).toEqual(ticks.map((tick) => ({ start: at(tick), end: at(tick) })));
});

test("a backfill takes the ticks in its span, and a manual run its exact date", () => {
  const points = [...intervalsBetween(daily, at("01T05:00"), at("02T23:00"))];
  expect([...points, intervalForTrigger(daily, 0, at("03T07:30"))]).toEqual(
    ["01T05:00", "02T05:00", "03T07:30"].map((tick) => ({ start: at(tick), end: at(tick) })),
  );
});
