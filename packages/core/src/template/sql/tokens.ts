import { HOLE, matchAt } from "../pieces.ts";
import type { SqlPattern, SqlSyntax, SqlToken } from "./dialect.ts";

const SPACE = /[ \t\n\r\f\v]+/y;
const WORD = /[a-zA-Z_\x80-\uffff][\w$\x80-\uffff]*|\d+/y;

type Rule = readonly [kind: SqlToken["kind"], patterns: readonly SqlPattern[]];

/** Cuts SQL where the database would. What is left unclosed runs to the end, for it to report. */
export function tokenize(sql: string, syntax: SqlSyntax): SqlToken[] {
  const rules: Rule[] = [
    ["space", [SPACE]],
    ["comment", syntax.comments],
    ["body", syntax.bodies ?? []],
    ["string", syntax.strings],
    ["name", syntax.quotedNames],
    ["placeholder", syntax.placeholders],
    ["word", [WORD]],
  ];
  const tokens: SqlToken[] = [];
  for (let position = 0; position < sql.length; ) {
    const token = tokenAt(sql, position, rules, tokens);
    tokens.push(token);
    position += token.text.length;
  }
  return tokens;
}

function tokenAt(
  sql: string,
  position: number,
  rules: readonly Rule[],
  before: readonly SqlToken[],
): SqlToken {
  const first = sql.charAt(position);
  if (first === HOLE) return { kind: "hole", text: first };
  for (const [kind, patterns] of rules) {
    for (const pattern of patterns) {
      const text =
        typeof pattern === "function"
          ? pattern(sql, position, before)
          : matchAt(sticky(pattern), sql, position);
      if (text) return { kind, text };
    }
  }
  return { kind: "symbol", text: first };
}

const stickyCopies = new WeakMap<RegExp, RegExp>();

function sticky(pattern: RegExp): RegExp {
  if (pattern.sticky) return pattern;
  const copy = stickyCopies.get(pattern) ?? new RegExp(pattern, `${pattern.flags}y`);
  stickyCopies.set(pattern, copy);
  return copy;
}
