import { refusal } from "../../errors.ts";
import { matchAt } from "../pieces.ts";
import type { SqlDialect, SqlToken } from "./dialect.ts";

const PLAIN_STRING = /'[^']*(?:''[^']*)*'?/y;
const ESCAPE_STRING = /[eE]?'[^'\\]*(?:(?:''|\\.?)[^'\\]*)*'?/sy;
const DOLLAR_TAG = /\$(?:[a-zA-Z_\x80-\uffff][\w\x80-\uffff]*)?\$/y;

const postgres = {
  comments: [/--[^\n\r]*/y, nestedComment],
  strings: [postgresString],
  quotedNames: [/"[^"]*(?:""[^"]*)*"?/y],
  bodies: [dollarQuoted],
  placeholders: [/\$\d+/y],
  castType: (type) => type,
  placeholder: (position) => `$${position}`,
  quoteName: (name) => `"${name.replaceAll('"', '""')}"`,
  quoteText: (text) => `'${text.replaceAll("'", "''")}'`,
  blockChange: atomicBlockChange,
  maxValues: 65_535,
  maxNameBytes: 63,
} satisfies SqlDialect;

/** A backslash escapes in every Redshift literal. */
const redshift = {
  ...postgres,
  strings: [ESCAPE_STRING],
  quoteText: (text) => `'${text.replace(/['\\]/g, "$&$&")}'`,
  maxNameBytes: 127,
} satisfies SqlDialect;

/** The dialects that `bindSql` also knows by name. */
export const sqlDialects: Readonly<Record<"postgres" | "redshift", Required<SqlDialect>>> = {
  postgres,
  redshift,
};

export type DialectOption = SqlDialect | keyof typeof sqlDialects;

const REQUIRED = [
  "comments",
  "strings",
  "quotedNames",
  "placeholders",
  "placeholder",
  "quoteName",
  "maxValues",
] as const;

export function readDialect(option: DialectOption): SqlDialect {
  const dialect: SqlDialect | undefined = typeof option === "string" ? sqlDialects[option] : option;
  const missing = REQUIRED.find((field) => dialect?.[field] === undefined);
  if (!missing) return dialect;
  throw refusal(
    "sql/bad-dialect",
    typeof option === "string"
      ? `There is no SQL dialect named "${option}".`
      : `The SQL dialect has no \`${missing}\`.`,
    'Pass "postgres", "redshift" or a whole SqlDialect.',
  );
}

/** An E-string that goes on in quotes on a later line keeps its escapes. */
function postgresString(sql: string, position: number, before: readonly SqlToken[]): string {
  const hasEscapes = sql.charAt(position) !== "'" || followsEscapeString(before);
  return matchAt(hasEscapes ? ESCAPE_STRING : PLAIN_STRING, sql, position);
}

function followsEscapeString(before: readonly SqlToken[]): boolean {
  const first = before.findLast(
    ({ kind, text }) => kind !== "space" && kind !== "comment" && !text.startsWith("'"),
  );
  return first?.kind === "string";
}

function nestedComment(sql: string, start: number): string {
  if (!sql.startsWith("/*", start)) return "";
  const mark = /\/\*|\*\//g;
  mark.lastIndex = start;
  let depth = 0;
  for (let found; (found = mark.exec(sql)); ) {
    depth += found[0] === "/*" ? 1 : -1;
    if (depth === 0) return sql.slice(start, mark.lastIndex);
  }
  return sql.slice(start);
}

function dollarQuoted(sql: string, start: number): string {
  const tag = matchAt(DOLLAR_TAG, sql, start);
  if (!tag) return "";
  const end = sql.indexOf(tag, start + tag.length);
  return sql.slice(start, end === -1 ? undefined : end + tag.length);
}

/** BEGIN ATOMIC, and each CASE inside it, is closed by an END. */
function atomicBlockChange(words: readonly string[], openBlocks: number): number {
  const [word, previous] = [words.at(-1), words.at(-2)];
  if (word === "atomic" && previous === "begin") return 1;
  const isColumn = previous === "." || previous === "as";
  if (openBlocks === 0 || isColumn) return 0;
  return word === "case" ? 1 : word === "end" ? -1 : 0;
}
