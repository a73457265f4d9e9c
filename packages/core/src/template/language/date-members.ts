import { HOUR_MS, isTimezone, MINUTE_MS, type WallClock } from "../../time/zone.ts";
import { Delta, Moment } from "./dates.ts";
import { badValue } from "./errors.ts";
import { pastLimit } from "./limits.ts";
import { takes } from "./signature.ts";
import {
  asInteger,
  asNumber,
  asText,
  type Call,
  entryOf,
  type Members,
  type Value,
} from "./values.ts";

type Given = (Value | undefined)[];

const FIELDS = ["year", "month", "day", "hour", "minute", "second", "millisecond"] as const;
const MAX_FORMAT_LENGTH = 1000;

/** From the arguments year, month, day, hour, minute, second and microsecond. */
export function wallFields(values: Given): Partial<WallClock> {
  const fields: Partial<Record<keyof WallClock, number>> = {};
  for (const [index, field] of FIELDS.entries()) {
    if (values[index] === undefined) continue;
    fields[field] = Math.floor(asInteger(values[index]) / (field === "millisecond" ? 1000 : 1));
  }
  return fields;
}

export function timedelta(...values: Given): Delta {
  const [days = 0, seconds = 0, micros = 0, ms = 0, minutes = 0, hours = 0, weeks = 0] = values.map(
    (value) => (value === undefined ? 0 : asNumber(value)),
  );
  const elapsed = hours * HOUR_MS + minutes * MINUTE_MS + seconds * 1000 + ms + micros / 1000;
  return new Delta(days + weeks * 7, elapsed);
}

export function formatMoment(moment: Moment, pattern: string): string {
  if (pattern.length > MAX_FORMAT_LENGTH) {
    throw pastLimit(MAX_FORMAT_LENGTH, "characters in a date format");
  }
  return moment.format(pattern);
}

export function deltaMembers(delta: Delta): Members {
  return {
    days: BigInt(delta.days),
    seconds: BigInt(Math.floor(delta.msPastDays / 1000)),
    // Adding 0 takes the sign off a zero, which would be printed.
    total_seconds: takes("", () => delta.totalMs / 1000 + 0),
  };
}

export function momentMembers(moment: Moment): Members {
  const { wall } = moment;
  const shift = (sign: number): Call =>
    takes(
      "years? months? weeks? days? hours? minutes? seconds?",
      (years = 0n, months = 0n, weeks, days, hours, minutes, seconds) =>
        moment
          .plusMonths(sign * (asInteger(years) * 12 + asInteger(months)))
          .plus(timedelta(days, seconds, 0n, 0n, minutes, hours, weeks).times(sign)),
    );
  return {
    year: BigInt(wall.year),
    month: BigInt(wall.month),
    day: BigInt(wall.day),
    hour: BigInt(wall.hour),
    minute: BigInt(wall.minute),
    second: BigInt(wall.second),
    microsecond: BigInt(wall.millisecond * 1000),
    strftime: takes("format", (format) => formatMoment(moment, asText(format))),
    isoformat: takes("sep?", (separator = "T") => moment.iso(asText(separator))),
    date: takes("", () => moment.date()),
    weekday: takes("", () => BigInt((wall.weekday + 6) % 7)),
    isoweekday: takes("", () => BigInt(wall.weekday || 7)),
    timestamp: takes("", () => moment.ms / 1000),
    replace: takes("year? month? day? hour? minute? second? microsecond?", (...values) =>
      moment.replace(wallFields(values)),
    ),
    // The rest are pendulum's.
    int_timestamp: BigInt(Math.floor(moment.ms / 1000)),
    add: shift(1),
    subtract: shift(-1),
    start_of: takes("unit", (unit) => startOf(moment, asText(unit))),
    in_timezone: takes("tz", (name) => inTimezone(moment, asText(name))),
    in_tz: takes("tz", (name) => inTimezone(moment, asText(name))),
    format: takes("fmt", (format) => formatMoment(moment, toStrftime(asText(format)))),
  };
}

function startOf(moment: Moment, unit: string): Moment {
  if (unit === "week") {
    return startOf(moment.plus(new Delta(-((moment.wall.weekday + 6) % 7), 0)), "day");
  }
  const smaller = FIELDS.findIndex((field) => field === unit) + 1;
  if (smaller === 0) {
    throw badValue(`There is no unit "${unit}".`, "Use year, month, week, day, hour or minute.");
  }
  const lowest = FIELDS.slice(smaller).map((field) => [field, /month|day/.test(field) ? 1 : 0]);
  return moment.replace(Object.fromEntries(lowest));
}

function inTimezone(moment: Moment, name: string): Moment {
  if (isTimezone(name)) return new Moment(moment.ms, name, { isZoneNamed: true });
  throw badValue(`There is no time zone "${name}".`, 'Use an IANA name, such as "Asia/Seoul".');
}

const PENDULUM_TOKENS: Readonly<Record<string, string>> = {
  YYYY: "%Y",
  YY: "%y",
  MMMM: "%B",
  MMM: "%b",
  MM: "%m",
  M: "%-m",
  DD: "%d",
  D: "%-d",
  HH: "%H",
  H: "%-H",
  mm: "%M",
  ss: "%S",
  Z: "%:z",
  ZZ: "%z",
  T: "T",
  "%": "%%",
};

function toStrftime(format: string): string {
  return format.replace(/\[([^[\]]*)\]|([a-zA-Z])\2*|%/g, (token, literal?: string) => {
    const code = literal?.replaceAll("%", "%%") ?? entryOf(PENDULUM_TOKENS, token);
    if (code !== undefined) return code;
    throw badValue(`The date format has the unknown token "${token}".`, "Use strftime instead.");
  });
}
