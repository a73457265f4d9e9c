import { plain, TEXTS, type Typed } from "../cells/types.ts";
import { bind, quote, trimmed } from "../engine/sql.ts";
import { badOption, wholeNumber } from "../plan/options.ts";
import { type Operation, ofKind, result, type Scope, type Value } from "./scope.ts";

function text(scope: Scope, value: Value): string {
  return ofKind(scope, value, TEXTS).sql;
}

function unary(kind: "text" | "int", sql: (value: string) => string): Operation {
  return (scope, self) => result(sql(text(scope, self)), kind, self);
}

function search(name: string): Operation {
  return (scope, self, part: unknown) => {
    const other = scope.compile(part);
    return result(`${name}(${text(scope, self)}, ${text(scope, other)})`, "boolean", self, other);
  };
}

/** DuckDB's patterns are RE2's: they run in linear time, and have no look-around. */
function patternOf(pattern: RegExp): string {
  if (!(pattern instanceof RegExp)) throw badOption("The pattern", pattern, "a regular expression");
  const flags = pattern.flags.replace(/[^ims]/g, "");
  return quote(flags ? `(?${flags})${pattern.source}` : pattern.source);
}

function nullableText(sql: string): Typed {
  return { sql: `(${sql})`, type: plain("text", true) };
}

export const TEXT = {
  lower: unary("text", (value) => `lower(${value})`),
  upper: unary("text", (value) => `upper(${value})`),
  trim: unary("text", trimmed),
  normalize: unary("text", (value) => `nfc_normalize(${value})`),
  length: unary("int", (value) => `length(${value})`),
  contains: search("contains"),
  startsWith: search("starts_with"),
  endsWith: search("ends_with"),
  matches: (scope, self, pattern: RegExp) =>
    result(`regexp_matches(${text(scope, self)}, ${patternOf(pattern)})`, "boolean", self),
  extract(scope, self, pattern: RegExp, group?: number) {
    const source = patternOf(pattern);
    // Matching the empty alternative gives a slot for each of the pattern's groups.
    const hasGroups = new RegExp(`${pattern.source}|`, pattern.flags).exec("")?.length !== 1;
    const index = wholeNumber("The group", group ?? Number(hasGroups));
    const found = `regexp_extract_all(${text(scope, self)}, ${source}, ${index})`;
    return nullableText(`${found}[1]`);
  },
  replaceAll(scope, self, part: string | RegExp, replacement: string) {
    if (typeof part === "string") {
      return result(
        `replace(${text(scope, self)}, ${quote(part)}, ${quote(replacement)})`,
        "text",
        self,
      );
    }
    const rewrite = replacement.replace(/\\|\$([$&1-9])/g, (_, sign?: string) =>
      sign === "$" ? "$" : `\\${sign === "&" ? "0" : (sign ?? "\\")}`,
    );
    return result(
      `regexp_replace(${text(scope, self)}, ${patternOf(part)}, ${quote(rewrite)}, 'g')`,
      "text",
      self,
    );
  },
  slice(scope, self, start: number, end?: number) {
    const slice = (value: string): string => {
      const offset = (at: number): string =>
        wholeNumber("A position", at, -Infinity) < 0
          ? `greatest(0, length(${value}) - ${-at})`
          : String(at);
      const stop = end === undefined ? `length(${value})` : offset(end);
      return `substring(${value}, ${offset(start)} + 1, greatest(0, ${stop} - ${offset(start)}))`;
    };
    return result(bind(text(scope, self), slice), "text", self);
  },
  splitPart: (scope, self, separator: string, index: number) =>
    nullableText(
      `string_split(${text(scope, self)}, ${quote(separator)})[${wholeNumber("The index", index, -Infinity) < 0 ? index : index + 1}]`,
    ),
  padStart(scope, self, length: number, fill?: string) {
    // On its own, lpad would also cut a longer text.
    const pad = (value: string): string =>
      `lpad(${value}, greatest(length(${value}), ${wholeNumber("The length", length)})::int, ${quote(fill ?? " ")})`;
    return result(bind(text(scope, self), pad), "text", self);
  },
  concat(scope, self, ...others: unknown[]) {
    const parts = [self, ...others.map((other) => scope.compile(other))];
    return result(parts.map((part) => text(scope, part)).join(" || "), "text", ...parts);
  },
} satisfies Record<string, Operation>;
