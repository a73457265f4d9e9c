import { refusal } from "../../errors.ts";
import type { Pieces } from "../pieces.ts";
import type { SqlDialect } from "./dialect.ts";
import { isBlank, isToken, type Item, placeHoles, type SqlHole, textOf } from "./place-holes.ts";
import { checkSurroundings } from "./surroundings.ts";
import { tokenize } from "./tokens.ts";

export interface BoundStatement {
  /** With the dialect's placeholders. */
  text: string;
  values: unknown[];
  /** The text around the placeholders, one more than there are values. */
  parts: string[];
  /** Its first three words in lower case, without comments, such as "create table sales". */
  leadingWords: string;
}

interface Statement {
  readonly items: Item[];
  /** For each item that is not blank: a word or a symbol in lower case, or else "". */
  readonly words: string[];
}

export function toStatements(pieces: Pieces<SqlHole>, dialect: SqlDialect): BoundStatement[] {
  // Fragments can join into new tokens, so the whole is read once more, as the server will.
  const items = placeHoles(flatten(pieces, dialect), dialect);
  return split(items, dialect).map((statement) => bind(statement, dialect));
}

/** Without recursion: SQL that is added to in a loop nests as deep as the loop is long. */
function flatten(pieces: Pieces<SqlHole>, dialect: SqlDialect): Pieces<SqlHole> {
  const flat: (string | SqlHole)[] = [];
  const pending: Item[] = [];
  const open = (fragment: Pieces<SqlHole>): void => {
    const items = placeHoles(fragment, dialect);
    if (isLineComment(items.at(-1), dialect)) pending.push({ kind: "space", text: "\n" });
    for (const item of items.reverse()) pending.push(item);
  };
  open(pieces);
  for (let item; (item = pending.pop()); ) {
    if (isToken(item)) {
      // Two minus signs from different fragments must not begin a comment.
      if (item.text.startsWith("-") && flat.at(-1) === "-") flat.push(" ");
      flat.push(item.text);
    } else if (item.content?.kind === "fragment") open(item.content.pieces);
    else flat.push(item);
  }
  return flat;
}

/** Whether it would swallow what follows on its line. */
function isLineComment(item: Item | undefined, dialect: SqlDialect): boolean {
  return (
    isToken(item) && item.kind === "comment" && tokenize(`${item.text} x`, dialect).length === 1
  );
}

function split(items: readonly Item[], { blockChange }: SqlDialect): Statement[] {
  let current: Statement = { items: [], words: [] };
  const statements = [current];
  let parentheses = 0;
  let blocks = 0;
  for (const item of items) {
    const word = isToken(item) && /word|symbol/.test(item.kind) ? item.text.toLowerCase() : "";
    if (word === ";" && parentheses <= 0 && blocks === 0) {
      statements.push((current = { items: [], words: [] }));
      continue;
    }
    current.items.push(item);
    if (isBlank(item)) continue;
    current.words.push(word);
    if (word === "(") parentheses++;
    if (word === ")") parentheses--;
    blocks = Math.max(0, blocks + (blockChange?.(current.words, blocks) ?? 0));
  }
  return statements.filter(({ words }) => words.length > 0);
}

function bind({ items, words }: Statement, dialect: SqlDialect): BoundStatement {
  checkSurroundings(items);
  const parts: string[] = [];
  const values: unknown[] = [];
  let part = "";
  for (const [index, item] of items.entries()) {
    if (isToken(item)) {
      part += item.text;
      continue;
    }
    if (item.content?.kind === "id") {
      // The space keeps U& from making the name one with Unicode escapes.
      if (textOf(items[index - 1]) === "&") part += " ";
      part += item.content.parts.map((name) => quoteName(name, dialect)).join(".");
    } else if (item.content?.kind === "value") {
      values.push(item.content.value);
      parts.push(parts.length === 0 ? part.trimStart() : part);
      part = "";
    }
  }
  parts.push(parts.length === 0 ? part.trim() : part.trimEnd());
  if (values.length > 0) checkParameters(items, values.length, dialect);
  const text = parts.reduce((text, next, index) => text + dialect.placeholder(index) + next);
  return { text, values, parts, leadingWords: words.slice(0, 3).join(" ").trimEnd() };
}

function checkParameters(items: readonly Item[], count: number, { maxValues }: SqlDialect): void {
  const written = textOf(items.find((item) => isToken(item) && item.kind === "placeholder"));
  if (written) {
    throw refusal(
      "sql/own-placeholder",
      `A statement has both holes and a ${written} of its own, which would read a hole's value.`,
      `Replace ${written} with a hole.`,
    );
  }
  if (count > maxValues) {
    throw refusal(
      "sql/too-many-values",
      `A statement has ${count} values, and the limit is ${maxValues}.`,
      "Load many rows into a table, or where the database has arrays pass a list as one value, with = any(…).",
    );
  }
}

function quoteName(name: string, dialect: SqlDialect): string {
  const { maxNameBytes = Infinity } = dialect;
  if (Buffer.byteLength(name) > maxNameBytes) {
    throw refusal(
      "sql/bad-identifier",
      `The name "${name}" is over ${maxNameBytes} bytes long, so the server would cut it.`,
      "Use a shorter name.",
    );
  }
  return dialect.quoteName(name);
}
