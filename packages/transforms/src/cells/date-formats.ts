import { type MillraceError, refusal } from "@millrace/core";
import { allOf, bind, quote } from "../engine/sql.ts";
import { fromInstant, fromLocal, type ZoneOptions } from "./zones.ts";

const SHORTHANDS: Record<string, string> = {
  "%F": "%Y-%m-%d",
  "%T": "%H:%M:%S",
  "%R": "%H:%M",
  "%D": "%m/%d/%y",
};
const TOO_EARLY = "timestamp '0999-12-31 23:59:59.999999'";
const CODE = /%-?.?/gs;
const KNOWN = /^%(-?[dmyHIMSj]|[aAbBfgGpuUVwWYz%])$/;

function badFormat(format: string, problem: string): MillraceError {
  return refusal(
    "transform/bad-date-format",
    `The date format "${format}" ${problem}.`,
    'Write it with strftime codes, such as "%Y-%m-%d %H:%M:%S" or "%d/%m/%Y %I:%M %p %z".',
  );
}

/** Checks a format, and spells out the shorthands that DuckDB lacks. */
export function expandFormat(format: string): string {
  return format.replace(CODE, (code) => {
    if (!SHORTHANDS[code] && !KNOWN.test(code))
      throw badFormat(format, `has the unknown code ${code}`);
    return SHORTHANDS[code] ?? code;
  });
}

export function parsingFormat(format: string): string {
  const expanded = expandFormat(format);
  const letters = (expanded.match(CODE) ?? []).map((code) => code.at(-1)).join("");
  if (!/[YyG]/.test(letters)) throw badFormat(format, "has no year");
  if (letters.includes("I") !== letters.includes("p")) {
    throw badFormat(format, "needs %I and %p together, or %H for a 24-hour clock");
  }
  if (/(m.*m|M.*M|d.*d)/.test(letters) || (letters.includes("M") && !/[HI]/.test(letters))) {
    throw badFormat(format, "confuses its codes: %m is the month and %M the minute");
  }
  return expanded;
}

/** A timestamp, or null where the text does not fit the format. */
export function parseWithFormat(sql: string, format: string, zone: ZoneOptions): string {
  const expanded = parsingFormat(format);
  const hasOffset = expanded.match(CODE)?.includes("%z");
  return bind(sql, (text) => {
    const parsed = `try_strptime(${text}, ${quote(expanded)})`;
    // DuckDB reads "19" as the year 19, "epoch" as 1900, and "190521" as 1 February 1905.
    const runs = (expanded.match(/(%[YymdHIMS]){2,}/g) ?? []).map((run) => {
      const digits = run.length + (run.includes("Y") ? 2 : 0);
      return `regexp_matches(${text}, '[0-9]{${digits}}')`;
    });
    const hasDigit = `(${text} between '0' and ':' or regexp_matches(${text}, '[0-9]'))`;
    const instant = hasOffset ? fromInstant(parsed) : parsed;
    const time = `nullif(greatest(${instant}, ${TOO_EARLY}), ${TOO_EARLY})`;
    return `case when ${allOf([hasDigit, ...runs])} then ${hasOffset ? time : fromLocal(time, zone)} end`;
  });
}
