// The schemas of fields that several of a child's messages share.
import {
  decodeValue,
  formatBytes,
  isRecord,
  type Json,
  limits,
  MAX_DURATION_MS,
  toErrorRecord,
} from "@millrace/core/engine";
import * as v from "valibot";

const MAX_JSON_DEPTH = 256;
const MAX_NAME_LENGTH = 4096;
const LAST_INSTANT = 8.64e15;

export function integer(least: number, most: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
}

export const durationMs = integer(0, MAX_DURATION_MS);

/** An instant is given in milliseconds since 1970. */
export const instant = integer(-LAST_INSTANT, LAST_INSTANT);

/** Text that may go into a column of the store, where Postgres takes no NUL. */
export const columnText = v.pipe(v.string(), v.excludes("\0", "It holds a NUL character"));

export const name = v.pipe(columnText, v.maxLength(MAX_NAME_LENGTH));

/** Valibot's own `record` drops keys such as "constructor", which a column may well have as its name. */
export function recordOf<T>(
  member: v.GenericSchema<unknown, T>,
): v.GenericSchema<unknown, Record<string, T>> {
  return v.pipe(
    v.custom<Record<string, unknown>>(isRecord, "It is not an object"),
    v.transform((record) => Object.entries(record)),
    v.array(v.tuple([v.string(), member])),
    v.transform((entries) => Object.fromEntries(entries)),
  );
}

function isShallow(value: unknown, levelsLeft = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levelsLeft > 0 && Object.values(value).every((part) => isShallow(part, levelsLeft - 1));
}

/** Any JSON that can be walked without overflowing the stack. */
export const json = v.custom<Json>(isShallow, `It has more than ${MAX_JSON_DEPTH} levels`);

/** A value in the encoding of `encodeValue`. */
export const encodedValue = v.pipe(
  v.string(),
  // Valibot's own `maxBytes` copies each text, which is slow for the items of a large map.
  v.check(
    (text) => Buffer.byteLength(text) <= limits.resultBytes,
    `It takes more than ${formatBytes(limits.resultBytes)}`,
  ),
  v.rawCheck(({ dataset, addIssue }) => {
    try {
      if (dataset.typed && !dataset.issues) decodeValue(dataset.value);
    } catch (error) {
      // The parser's message would quote a piece of the value, which may be half a secret.
      const detail = error instanceof SyntaxError ? "" : `: ${toErrorRecord(error).message}`;
      addIssue({ message: `It is not an encoded value${detail}` });
    }
  }),
);

export const errorRecord = v.object({
  code: name,
  message: v.string(),
  remedy: v.optional(v.string(), ""),
  retryable: v.boolean(),
  httpStatus: v.optional(integer(400, 599)),
  stack: v.optional(v.string()),
});

/** Says where a value breaks its schema. The value itself is left out, since it may be a secret. */
function describeIssue(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue)?.slice(0, 200);
  return `${path ? `At ${path}: ` : ""}${issue.message}`;
}

/** Throws what `refuse` makes of the first problem. */
export function parseWith<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  refuse: (problem: string) => Error,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, {
    abortEarly: true,
    message: ({ expected, type }) => `Expected ${expected ?? type}`,
  });
  if (result.success) return result.output;
  throw refuse(describeIssue(result.issues[0]));
}
