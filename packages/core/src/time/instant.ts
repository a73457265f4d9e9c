import { inspect } from "node:util";
import { refusal } from "../errors.ts";
import { fieldOutOfRange, HOUR_MS, instantAt, MINUTE_MS, type WallClock, wallMs } from "./zone.ts";

const DATE = /(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)/;
const TIME = /(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?/;
const OFFSET = /(?<offset>Z|UTC|(?<sign>[+-])(?<hours>[01]\d|2[0-3])(?::?(?<minutes>[0-5]\d))?)/;
const INSTANT = new RegExp(`^${DATE.source}(?:[T ]${TIME.source} ?${OFFSET.source}?)?$`, "i");

/**
 * Reads a date or a date and time, in `timezone` unless it has an offset. A local time that is
 * skipped or repeated means what it means in a cron. `setting` names the value in the error.
 */
export function parseInstant(text: string, timezone: string, setting: string): number {
  const parts = typeof text === "string" ? INSTANT.exec(text.trim())?.groups : undefined;
  if (!parts) {
    throw refusal(
      "time/invalid-date",
      `${setting} is ${inspect(text)}, which is not a date written as text with the year first.`,
      'Write it as "2024-03-04", "2024-03-04T06:30" or "2024-03-04T06:30:00+09:00".',
    );
  }
  const typed: WallClock = {
    year: Number(parts.year),
    month: Number(parts.month),
    day: Number(parts.day),
    hour: Number(parts.hour ?? 0),
    minute: Number(parts.minute ?? 0),
    second: Number(parts.second ?? 0),
    millisecond: Number((parts.fraction ?? "").padEnd(3, "0").slice(0, 3)),
  };
  const overflowing = fieldOutOfRange(typed);
  if (overflowing) {
    throw refusal(
      "time/impossible-date",
      `${setting} is ${inspect(text)}, but its ${overflowing} is out of range.`,
      "Give a date that exists, in the order year, month, day.",
    );
  }
  const wall = wallMs(typed);
  if (!parts.offset) return instantAt(wall, timezone, "second");
  const offset = Number(parts.hours ?? 0) * HOUR_MS + Number(parts.minutes ?? 0) * MINUTE_MS;
  return parts.sign === "-" ? wall + offset : wall - offset;
}
