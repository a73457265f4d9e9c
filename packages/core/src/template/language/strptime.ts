import { MONTH_NAMES } from "../../time/strftime.ts";
import type { WallClock } from "../../time/zone.ts";
import { matchAt } from "../pieces.ts";
import { Moment } from "./dates.ts";
import { badValue } from "./errors.ts";

type Code = readonly [field: keyof WallClock, pattern: RegExp, read?: (text: string) => number];

const monthNumber = (text: string): number =>
  MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase())) + 1;

const CODES: Readonly<Record<string, Code>> = {
  "%Y": ["year", /\d{4}/y],
  "%y": ["year", /\d\d/y, (text) => Number(text) + (Number(text) < 69 ? 2000 : 1900)],
  "%m": ["month", /1[0-2]|0?[1-9]/y],
  "%B": ["month", new RegExp(MONTH_NAMES.join("|"), "iy"), monthNumber],
  "%b": ["month", new RegExp(MONTH_NAMES.map((m) => m.slice(0, 3)).join("|"), "iy"), monthNumber],
  "%d": ["day", /3[01]|[12]\d|0?[1-9]/y],
  "%H": ["hour", /2[0-3]|[01]?\d/y],
  "%M": ["minute", /[0-5]?\d/y],
  "%S": ["second", /[0-5]?\d/y],
  "%f": ["millisecond", /\d{1,6}/y, (text) => Number(text.padEnd(3, "0").slice(0, 3))],
};

export function strptime(text: string, format: string): Moment {
  const mismatch = (): Error =>
    badValue(`"${text}" does not match the date format "${format}".`, "Correct one of the two.");
  const fields: Partial<Record<keyof WallClock, number>> = {};
  let position = 0;
  for (const [written] of format.matchAll(/%.?|[^%]+/gs)) {
    const code = written.startsWith("%") && written !== "%%" ? CODES[written] : null;
    if (code === undefined) {
      throw badValue(
        `Dates cannot be read with the code "${written}".`,
        `Use ${Object.keys(CODES).join(", ")}.`,
      );
    }
    const found = code ? matchAt(code[1], text, position) : written.replace("%%", "%");
    if (!found || !text.startsWith(found, position)) throw mismatch();
    if (code) fields[code[0]] = (code[2] ?? Number)(found);
    position += found.length;
  }
  if (position < text.length) throw mismatch();
  return Moment.of(fields);
}
