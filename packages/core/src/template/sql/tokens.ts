import { HOLE, matchAt } from "../pieces.ts";

export type Dialect = "postgres" | "redshift";

export interface Token {
  readonly kind: "space" | "comment" | "string" | "dollar" | "name" | "word" | "hole" | "symbol";
  readonly text: string;
}

const SPACE = /[ \t\n\r\f\v]+/y;
const LINE_COMMENT = /--[^\n\r]*/y;
const PLAIN_STRING = /'[^']*(?:''[^']*)*'?/y;
const ESCAPE_STRING = /[eE]?'[^'\\]*(?:(?:''|\\.?)[^'\\]*)*'?/sy;
const QUOTED_NAME = /"[^"]*(?:""[^"]*)*"?/y;
const DOLLAR_TAG = /\$(?:[a-zA-Z_\x80-\uffff][\w\x80-\uffff]*)?\$/y;
const WORD = /[a-zA-Z_\x80-\uffff][\w$\x80-\uffff]*|\$?\d+/y;

/** Cuts SQL where the server would. What is left unclosed runs to the end, for it to report. */
export function tokenize(sql: string, dialect: Dialect): Token[] {
  const tokens: Token[] = [];
  // An E-string that goes on in quotes on a later line keeps its escapes.
  let afterEscapeString = false;
  for (let position = 0; position < sql.length; ) {
    const escapes: boolean =
      dialect === "redshift" || afterEscapeString || /[eE]/.test(sql.charAt(position));
    const token = tokenAt(sql, position, escapes);
    if (token.kind !== "space" && token.kind !== "comment") {
      afterEscapeString = token.kind === "string" && escapes;
    }
    tokens.push(token);
    position += token.text.length;
  }
  return tokens;
}

function tokenAt(sql: string, position: number, escapes: boolean): Token {
  const match = (kind: Token["kind"], pattern: RegExp): Token | undefined => {
    const text = matchAt(pattern, sql, position);
    return text ? { kind, text } : undefined;
  };
  const first = sql.charAt(position);
  if (first === HOLE) return { kind: "hole", text: first };
  if (sql.startsWith("/*", position)) return { kind: "comment", text: blockComment(sql, position) };
  const tag = matchAt(DOLLAR_TAG, sql, position);
  if (tag) {
    const end = sql.indexOf(tag, position + tag.length);
    return { kind: "dollar", text: sql.slice(position, end === -1 ? undefined : end + tag.length) };
  }
  return (
    match("space", SPACE) ??
    match("comment", LINE_COMMENT) ??
    match("string", escapes ? ESCAPE_STRING : PLAIN_STRING) ??
    match("name", QUOTED_NAME) ??
    match("word", WORD) ?? { kind: "symbol", text: first }
  );
}

function blockComment(sql: string, start: number): string {
  const mark = /\/\*|\*\//g;
  mark.lastIndex = start;
  let depth = 0;
  for (let found; (found = mark.exec(sql)); ) {
    depth += found[0] === "/*" ? 1 : -1;
    if (depth === 0) return sql.slice(start, mark.lastIndex);
  }
  return sql.slice(start);
}
