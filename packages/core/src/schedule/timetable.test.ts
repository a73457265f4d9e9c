import { expect, test } from "vitest";
import { describeSchedule, summariseSchedule } from "./describe.ts";
import { parseTimetable } from "./timetable.ts";

test("a timetable is plain JSON, with dates read in its zone", () => {
  const assets = new Set([{ uri: "s3://a" }, { uri: "s3://b" }, { uri: "s3://a" }]);
  expect(
    parseTimetable({ schedule: assets, timezone: "Asia/Seoul", startDate: "2024-03-01" }),
  ).toStrictEqual({
    schedule: { kind: "assets", condition: { all: ["s3://a", "s3://b"] } },
    timezone: "Asia/Seoul",
    startDate: Date.parse("2024-02-29T15:00Z"),
    endDate: null,
    catchup: false,
  });
});

test.each([
  [{ schedule: "0 25 * * *" }, "schedule/invalid-cron", '"25" as its hour'],
  [{ schedule: "0 0 0 * * *" }, "schedule/invalid-cron", "6 fields"],
  [{ schedule: "0, * * * *" }, "schedule/invalid-cron", "minute"],
  [{ schedule: "*/90 * * * *" }, "schedule/invalid-cron", 'every: "90m"'],
  [{ schedule: "daily" }, "schedule/invalid-cron", 'Did you mean "@daily"?'],
  [{ schedule: "0 0 31 2,4 *" }, "schedule/never-fires", "never fires"],
  [{ schedule: "5m" }, "schedule/invalid", '{ every: "5m" }'],
  [{ schedule: "None" }, "schedule/invalid", "leave schedule out"],
  [{ schedule: 300 }, "schedule/invalid", "300"],
  [{ schedule: { every: "500ms" } }, "schedule/invalid", "too often"],
  [{ schedule: { every: 5 } }, "duration/invalid", "schedule.every"],
  [{ schedule: [] }, "schedule/invalid", "empty list"],
  [{ schedule: ["@daily"] }, "schedule/invalid", "not an asset"],
  [{ schedule: { uri: "s3://a" } }, "schedule/invalid", "[asset]"],
  [{ timezone: "Europe/Berln" }, "schedule/unknown-timezone", 'Did you mean "Europe/Berlin"?'],
  [{ timezone: "+09:00" }, "schedule/unknown-timezone", "IANA"],
  [{ startDate: new Date(0) }, "time/invalid-date", "startDate"],
  [{ endDate: "2024-02-30" }, "time/impossible-date", "endDate"],
  [{ startDate: "2024-02-02", endDate: "2024-02-01" }, "schedule/end-before-start", "before"],
  [{ catchup: true }, "schedule/catchup-without-start", "startDate"],
])("%j is refused", (config, code, words) => {
  expect.assertions(2);
  try {
    parseTimetable(config);
  } catch (error) {
    expect(error.code).toBe(code);
    expect(`${error.message} ${error.remedy}`).toContain(words);
  }
});

test.each([
  [undefined, "manual", "Only when triggered"],
  ["@once", "@once", "Once"],
  ["@hourly", "@hourly", "Every hour (UTC)"],
  [" 30  6 * * Sat", "30 6 * * Sat", "At 06:30, only on Saturday (UTC)"],
  ["0 17 * * L5", "0 17 * * L5", "At 17:00, on the last Friday of the month (UTC)"],
  ["0 9 * * monday", "0 9 * * monday", "At 09:00, only on Monday (UTC)"],
  [{ every: "1.5h" }, "every 90m", "Every 90 minutes"],
  [{ every: "24h" }, "every 1d", "Every day"],
  [[{ uri: "s3://a" }], "on s3://a", "When s3://a is updated"],
])("%j is shown as %s", async (schedule, summary, words) => {
  const timetable = parseTimetable({ schedule });
  expect(summariseSchedule(timetable)).toBe(summary);
  expect(await describeSchedule(timetable)).toBe(words);
});
