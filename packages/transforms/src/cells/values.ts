import { inspect } from "node:util";
import type { DuckDBValue } from "@duckdb/node-api";
import { refusal, type Scalar } from "@millrace/core";
import { quote } from "../engine/sql.ts";
import { toText } from "./convert.ts";
import { type CellType, plain, sqlType, TEXTS, type Typed } from "./types.ts";

export type Cell = Scalar | null;

const LONGEST_SHOWN = 200;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** A value for a message. It is whole or left out, because a cut secret could not be masked. */
export function show(value: unknown): string {
  if (typeof value !== "string") {
    const isNested = typeof value === "object" && value !== null && !(value instanceof Date);
    return isNested ? (Array.isArray(value) ? "a list" : "an object") : inspect(value);
  }
  if (value.length > LONGEST_SHOWN) return `a text of ${value.length} characters`;
  return `"${value.replace(/[^\P{Cc}\t\r\n]/gu, escaped)}"`;
}

/** For a control character, which a terminal would hide or obey. */
export function escaped(sign: string): string {
  return `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Undefined for what no column can hold. */
export function typeOfValue(value: unknown): CellType | undefined {
  if (typeof value === "string") return LONE_SURROGATE.test(value) ? undefined : plain("text");
  if (typeof value === "boolean") return plain("boolean");
  if (typeof value === "bigint") return plain("bigint");
  if (Number.isSafeInteger(value)) return plain("int");
  if (Number.isFinite(value)) return plain("float");
  return value instanceof Date && !Number.isNaN(value.getTime()) ? plain("timestamp") : undefined;
}

export function textOfValue(value: Scalar): string {
  return value instanceof Date ? value.toISOString().slice(0, -1) : String(value);
}

export function literal(value: unknown): Typed {
  if (value === null) return { sql: "null", type: plain("text", true) };
  const type = typeOfValue(value);
  if (!type) {
    throw refusal(
      "transform/bad-value",
      `An expression was given ${show(value)}, which no column can hold.`,
      "Use text, a finite number, a bigint, a boolean, a valid Date or null.",
    );
  }
  return { sql: `cast(${quote(textOfValue(value as Scalar))} as ${sqlType(type)})`, type };
}

/** SQL that fetches a column in a form that is cheap to finish in JavaScript, and that finish. */
export function fetching(value: Typed): { sql: string; finish: (cell: DuckDBValue) => unknown } {
  const { sql, type } = value;
  if (type.kind === "timestamp") {
    const finish = (cell: DuckDBValue): Date | null =>
      cell === null ? null : new Date(Number(cell));
    return { sql: `epoch_ms(date_trunc('millisecond', ${sql}))::double`, finish };
  }
  const finish = (cell: DuckDBValue): unknown => cell;
  if (type.kind === "int") return { sql: `${sql}::double`, finish };
  if (TEXTS.includes(type.kind)) {
    // The driver takes a leading U+FEFF for a byte order mark, so it is given one to take.
    const mark = quote("\ufeff");
    return { sql: `if(starts_with(${sql}, ${mark}), ${mark} || ${sql}, ${sql})`, finish };
  }
  return { sql: type.kind === "date" || type.kind === "decimal" ? toText(value) : sql, finish };
}
