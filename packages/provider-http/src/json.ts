import { randomUUID } from "node:crypto";
import { type MillraceError, refusal } from "@millrace/core";

const MAX_DEPTH = 200;
const MAX_DIGITS = 1000;
/** The shortest integers that a double cannot hold have this many digits. */
const UNSAFE_DIGITS = 16;

/**
 * Like `JSON.parse`, but an integer past 2^53 becomes a bigint instead of being rounded.
 * Throws a SyntaxError for broken JSON. `source` names the text in other errors.
 */
export function parseJson(text: string, source: string): unknown {
  const unsafe = scan(text, source);
  const value: unknown = JSON.parse(text);
  if (unsafe.length === 0) return value;

  // Node 20 does not show a reviver the digits, so they travel through the parser as marked text.
  const mark = randomUUID();
  let marked = "";
  let copied = 0;
  for (const { start, end, digits } of unsafe) {
    marked += `${text.slice(copied, start)}"${mark}${digits}"`;
    copied = end;
  }
  return JSON.parse(marked + text.slice(copied), (_key, item: unknown) =>
    typeof item === "string" && item.startsWith(mark) ? BigInt(item.slice(mark.length)) : item,
  );
}

interface UnsafeInteger {
  start: number;
  end: number;
  digits: string;
}

/** One pass that holds the text to the limits and finds the integers that would be rounded. */
function scan(text: string, source: string): UnsafeInteger[] {
  const unsafe: UnsafeInteger[] = [];
  const number = /[-+.\deE]+/y;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (char === "[" || char === "{") {
      if (++depth > MAX_DEPTH) throw overLimit(source, `is nested over ${MAX_DEPTH} levels deep`);
    } else if (char === "]" || char === "}") {
      depth--;
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      number.lastIndex = at;
      number.test(text);
      const [start, end] = [at, number.lastIndex];
      at = end - 1;
      if (end - start < UNSAFE_DIGITS) continue;
      if (end - start > MAX_DIGITS)
        throw overLimit(source, `has a number of over ${MAX_DIGITS} digits`);
      const digits = /^(-?\d+)(\.0+)?$/.exec(text.slice(start, end))?.[1];
      if (digits && !Number.isSafeInteger(Number(digits))) unsafe.push({ start, end, digits });
    }
  }
  return unsafe;
}

function overLimit(source: string, what: string): MillraceError {
  return refusal(
    "http/json-over-limit",
    `The JSON from ${source} ${what}.`,
    "If the service really means it, save the reply with download and read it another way.",
  );
}

/** What a value is, if JSON would silently garble it. `written` is the value after its `toJSON`. */
function garbledKind(given: unknown, written: unknown): string | undefined {
  if (typeof written === "number" && !Number.isFinite(written)) return String(written);
  if (written === null) return given instanceof Date ? "an invalid Date" : undefined;
  if (typeof written !== "object" || !(Symbol.toStringTag in written)) return undefined;
  return `of type ${String(written[Symbol.toStringTag])}`;
}

/** Like `JSON.stringify`, but it writes bigints and refuses what would silently become null or {}. */
export function stringifyJson(value: unknown): string {
  const mark = randomUUID();
  function replacer(this: Record<string, unknown>, key: string, item: unknown): unknown {
    const garbled = garbledKind(this[key], item);
    if (garbled) throw new TypeError(`${key ? `"${key}"` : "it"} is ${garbled}`);
    return typeof item === "bigint" ? `${mark}${item}` : item;
  }
  try {
    return JSON.stringify(value, replacer).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  } catch (error) {
    throw refusal(
      "http/invalid-body",
      `The request's json cannot be written as JSON: ${(error as Error).message}.`,
      "Send plain objects, lists, text, finite numbers, booleans and null.",
    );
  }
}
