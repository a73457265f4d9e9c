import { didYouMean, type MillraceError, refusal } from "@millrace/core";
import { show } from "../cells/values.ts";

// DAG files are not type-checked when they load, so a misspelt option would otherwise do nothing.

export function badOption(name: string, value: unknown, expected: string): MillraceError {
  return refusal("transform/bad-option", `${name} cannot be ${show(value)}.`, `Give ${expected}.`);
}

export function oneOf<const T>(name: string, value: unknown, allowed: readonly T[]): T {
  if (allowed.includes(value as T)) return value as T;
  throw badOption(name, value, `one of ${allowed.map(show).join(", ")}`);
}

export function wholeNumber(name: string, value: unknown, least = 0): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
  throw badOption(name, value, `a whole number${least === -Infinity ? "" : ` from ${least} up`}`);
}

export function columnList(name: string, value: unknown): PropertyKey[] {
  if (Array.isArray(value) && value.length > 0) return [...value];
  throw badOption(name, value, "a list of one or more columns");
}

/** Each option, with its values, or a function that refuses wrong ones, or null for any value. */
export type KnownOptions = Readonly<
  Record<string, readonly unknown[] | ((name: string, value: unknown) => unknown) | null>
>;

export const YES_OR_NO = [true, false];

export function textList(name: string, value: unknown): void {
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return;
  throw badOption(name, value, "a list of texts");
}

export function list(name: string, value: unknown): void {
  if (!Array.isArray(value)) throw badOption(name, value, "a list");
}

export function checkOptions(owner: string, options: unknown, known: KnownOptions): void {
  if (options === undefined) return;
  if (typeof options !== "object" || options === null) {
    throw badOption(`The options of ${owner}`, options, "an object");
  }
  const names = Object.keys(known);
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name)) {
      throw refusal(
        "transform/unknown-option",
        `${owner} has no option "${name}".${didYouMean(name, names)}`,
        `Its options are: ${names.join(", ")}.`,
      );
    }
    const allowed = known[name];
    if (!allowed || value === undefined) continue;
    if (typeof allowed === "function") allowed(name, value);
    else oneOf(name, value, allowed);
  }
}

export const ZONE_OPTIONS: KnownOptions = { timezone: null, repeatedHour: ["earlier", "later"] };
