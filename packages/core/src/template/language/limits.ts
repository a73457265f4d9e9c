import { type MillraceError, refusal } from "../../errors.ts";

export const templateLimits = {
  steps: 1_000_000,
  nesting: 100,
  /** Of any one value, and of the whole output. */
  characters: 16 * 1024 * 1024,
  rangeItems: 100_000,
  integerDigits: 1000,
} as const;

export function pastLimit(limit: number, unit: string): MillraceError {
  return refusal(
    "template/limit",
    `The template goes past the limit of ${limit.toLocaleString("en-US")} ${unit}.`,
    "Do this work in a task, and put its result into the template.",
  );
}

/** Call this before building a value, so that a huge one is never allocated. */
export function checkSize(characters: number): void {
  if (characters > templateLimits.characters) {
    throw pastLimit(templateLimits.characters, "characters");
  }
}

export function checkNesting(depth: number): void {
  if (depth > templateLimits.nesting) throw pastLimit(templateLimits.nesting, "levels of nesting");
}
