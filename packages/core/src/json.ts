import { limits } from "./limits.ts";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined for text that is not JSON. The parser's own error would quote the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** What `isExactJson` refuses, worded to follow "holds". */
export const INEXACT_JSON = `a number too large to read exactly, or more than ${limits.confDepth} levels`;

/** False where parsing may have rounded a number, or the value is too deep to walk safely. */
export function isExactJson(value: unknown, levelsLeft: number = limits.confDepth): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return true;
  return levelsLeft > 0 && Object.values(value).every((one) => isExactJson(one, levelsLeft - 1));
}
