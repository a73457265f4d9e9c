import { refusal } from "../errors.ts";
import { DAY_MS, MINUTE_MS, offsetAt, wallClockAt, wallMs } from "./zone.ts";

export const WEEKDAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(
    " ",
  );

type Moment = ReturnType<typeof wallClockAt> & { readonly ms: number; readonly timezone: string };
type NumberCode = readonly [value: (at: Moment) => number, width: number, padding?: " "];

const NUMBERS: Readonly<Record<string, NumberCode>> = {
  Y: [(at) => at.year, 4],
  y: [(at) => at.year % 100, 2],
  C: [(at) => Math.floor(at.year / 100), 2],
  m: [(at) => at.month, 2],
  d: [(at) => at.day, 2],
  e: [(at) => at.day, 2, " "],
  j: [(at) => daysIntoYear(at) + 1, 3],
  H: [(at) => at.hour, 2],
  k: [(at) => at.hour, 2, " "],
  I: [(at) => at.hour % 12 || 12, 2],
  l: [(at) => at.hour % 12 || 12, 2, " "],
  M: [(at) => at.minute, 2],
  S: [(at) => at.second, 2],
  f: [(at) => at.millisecond * 1000, 6],
  s: [(at) => Math.floor(at.ms / 1000), 1],
  w: [(at) => at.weekday, 1],
  u: [(at) => at.weekday || 7, 1],
  U: [(at) => Math.floor((daysIntoYear(at) + 7 - at.weekday) / 7), 2],
  W: [(at) => Math.floor((daysIntoYear(at) + 8 - (at.weekday || 7)) / 7), 2],
  V: [(at) => Math.floor(daysIntoYear(thursdayOfWeek(at)) / 7) + 1, 2],
  G: [(at) => thursdayOfWeek(at).year, 4],
  g: [(at) => thursdayOfWeek(at).year % 100, 2],
};

const TEXTS: Readonly<Record<string, (at: Moment) => string | undefined>> = {
  A: (at) => WEEKDAY_NAMES[at.weekday],
  a: (at) => WEEKDAY_NAMES[at.weekday]?.slice(0, 3),
  B: (at) => MONTH_NAMES[at.month - 1],
  b: (at) => MONTH_NAMES[at.month - 1]?.slice(0, 3),
  p: (at) => (at.hour < 12 ? "AM" : "PM"),
  P: (at) => (at.hour < 12 ? "am" : "pm"),
  z: (at) => offsetText(at, ""),
  ":z": (at) => offsetText(at, ":"),
  Z: zoneAbbreviation,
  n: () => "\n",
  t: () => "\t",
  "%": () => "%",
};

const SHORTHANDS: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  r: "%I:%M:%S %p",
  h: "%b",
};

/** Formats an instant as Python does on Linux, with the flags `-`, `_`, `0` and `^`. */
export function strftime(ms: number, pattern: string, timezone: string): string {
  const at: Moment = { ms, timezone, ...wallClockAt(ms, timezone) };
  return pattern.replace(/%([-_0^]?)(:z|.?)/gsu, (written, flag: string, code: string) => {
    const number = NUMBERS[code];
    if (number) return padded(number, flag, at);
    const shorthand = SHORTHANDS[code];
    const text = shorthand ? strftime(ms, shorthand, timezone) : TEXTS[code]?.(at);
    if (text !== undefined) return flag === "^" ? text.toUpperCase() : text;
    throw refusal(
      "time/unknown-format-code",
      `The date format "${pattern}" has the unknown code "${written}".`,
      "Use strftime codes such as %Y, %m, %d, %H, %M and %S, and %% for a percent sign.",
    );
  });
}

function padded([value, width, padding]: NumberCode, flag: string, at: Moment): string {
  const digits = String(value(at));
  if (flag === "-") return digits;
  return digits.padStart(width, flag === "_" || (padding && flag !== "0") ? " " : "0");
}

function daysIntoYear(wall: ReturnType<typeof wallClockAt>): number {
  return (wallMs(wall) - wallMs({ ...wall, month: 1, day: 1 })) / DAY_MS;
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayOfWeek(at: Moment): ReturnType<typeof wallClockAt> {
  return wallClockAt(wallMs(at) + (4 - (at.weekday || 7)) * DAY_MS, "UTC");
}

function offsetText({ ms, timezone }: Moment, separator: string): string {
  const offset = offsetAt(ms, timezone);
  const pattern = (offset % MINUTE_MS === 0 ? ["%H", "%M"] : ["%H", "%M", "%S"]).join(separator);
  return (offset < 0 ? "-" : "+") + strftime(Math.abs(offset), pattern, "UTC");
}

/** Intl has English abbreviations for only some zones. The rest get an offset, such as +09. */
function zoneAbbreviation(at: Moment): string {
  if (at.timezone === "UTC") return "UTC";
  for (const locale of ["en-US", "en-GB"]) {
    const name = new Intl.DateTimeFormat(locale, { timeZone: at.timezone, timeZoneName: "short" })
      .formatToParts(at.ms)
      .find((part) => part.type === "timeZoneName")?.value;
    if (name && /^[A-Z]+$/.test(name)) return name;
  }
  return offsetText(at, "").replace(/00$/, "");
}
