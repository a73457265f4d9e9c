import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parseInstant } from "./instant.ts";
import { strftime } from "./strftime.ts";
import { instantsAt, offsetAt } from "./zone.ts";

const iso = (ms) => new Date(ms).toISOString();

describe("zones", () => {
  test("wall time agrees with Intl, and leads back to its instant", () => {
    const zone = fc.constantFrom("America/New_York", "Australia/Lord_Howe", "Africa/Casablanca");
    const instant = fc.integer({ min: -2e9, max: 4e9 }).map((seconds) => seconds * 1000);
    fc.assert(
      fc.property(zone, instant, (timeZone, ms) => {
        const shown = new Date(ms).toLocaleString("sv-SE", { timeZone });
        expect(strftime(ms, "%F %T", timeZone)).toBe(shown);
        expect(instantsAt(ms + offsetAt(ms, timeZone), timeZone)).toContain(ms);
      }),
      { seed: 3, numRuns: 300 },
    );
  });

  test.each([
    ["2024-03-10T01:59:59.999Z", "America/New_York", ["2024-03-10T06:59:59.999Z"]],
    ["2024-03-10T02:00Z", "America/New_York", []],
    ["2024-03-10T03:00Z", "America/New_York", ["2024-03-10T07:00Z"]],
    ["2024-11-03T01:30Z", "America/New_York", ["2024-11-03T05:30Z", "2024-11-03T06:30Z"]],
    ["2011-12-30T12:00Z", "Pacific/Apia", []],
  ])("the wall time %s in %s is at %j", (wall, zone, instants) => {
    expect(instantsAt(Date.parse(wall), zone)).toEqual(instants.map(Date.parse));
  });

  test("UTC does not load Intl", () => {
    const formatter = vi.spyOn(Intl, "DateTimeFormat");
    expect(strftime(parseInstant("2024-03-04", "UTC", "date"), "%F %Z", "UTC")).toBe(
      "2024-03-04 UTC",
    );
    expect(formatter).not.toHaveBeenCalled();
    formatter.mockRestore();
  });
});

describe("strftime", () => {
  test.each([
    [
      "2021-01-03T04:05:06.007Z",
      "UTC",
      "Sun Jan  3 04:05:06 2021|01/03/21 04:05:06 AM|003 01 00 2020-53 7 0|1  1  3 03  4 JAN|007000 +0000 %",
    ],
    [
      "2024-12-30T22:00:00Z",
      "America/St_Johns",
      "Mon Dec 30 18:30:00 2024|12/30/24 06:30:00 PM|365 52 53 2025-01 1 1|12 12 30 30  6 DEC|000000 -0330 %",
    ],
  ])("gives Python's answer for %s in %s", (instant, zone, fromPython) => {
    const pattern = "%c|%D %r|%j %U %W %G-%V %u %w|%-m %_m %e %0e %l %^b|%f %z %%";
    expect(strftime(Date.parse(instant), pattern, zone)).toBe(fromPython);
  });

  test("names a zone by its abbreviation or else its offset", () => {
    const zones = ["America/New_York", "Europe/Berlin", "Asia/Kathmandu"];
    expect(zones.map((zone) => strftime(1e12, "%Z", zone))).toEqual(["EDT", "CEST", "+0545"]);
  });

  test.each(["%Q", "%-q", "%"])("refuses the code %s by name", (code) => {
    expect(() => strftime(0, `%Y${code}`, "UTC")).toThrow(`unknown code "${code}"`);
  });
});

describe("parseInstant", () => {
  test.each([
    ["2024-03-04", "2024-03-03T23:00:00.000Z"],
    [" 2024/3/4 6:30 ", "2024-03-04T05:30:00.000Z"],
    ["2024-03-04T06:30:15.123456", "2024-03-04T05:30:15.123Z"],
    ["2024-03-04t06:30z", "2024-03-04T06:30:00.000Z"],
    ["2024-03-04 06:30:00.5 -0330", "2024-03-04T10:00:00.500Z"],
    ["2024-03-04T06:30+09", "2024-03-03T21:30:00.000Z"],
    ["2024-03-31T02:30", "2024-03-31T01:30:00.000Z"],
    ["2024-10-27T02:30", "2024-10-27T01:30:00.000Z"],
  ])("reads %s in Berlin", (text, instant) => {
    expect(iso(parseInstant(text, "Europe/Berlin", "--date"))).toBe(instant);
  });

  test.each([
    ["03/04/2024", "year first"],
    ["yesterday", "year first"],
    ["2024-03-04T06:30+25:00", "year first"],
    ["2023-02-29", "its day is out of range"],
    ["2024-13-01", "its month is out of range"],
    ["2024-03-04T24:00", "its hour is out of range"],
  ])("refuses %s", (text, reason) => {
    expect(() => parseInstant(text, "UTC", "--date")).toThrow(new RegExp(`^--date is .*${reason}`));
  });
});
