import { refusal } from "../../errors.ts";
import type { Pieces } from "../pieces.ts";
import { isBlank, isToken, type Item, placeHoles, type SqlHole, textOf } from "./place-holes.ts";
import { checkSurroundings } from "./surroundings.ts";
import type { Dialect } from "./tokens.ts";

export interface BoundStatement {
  /** With placeholders from $1. */
  text: string;
  values: unknown[];
  /** The text around the placeholders, one more than there are values. */
  parts: string[];
}

const MAX_PARAMETERS = 65_535;
const MAX_NAME_BYTES: Record<Dialect, number> = { postgres: 63, redshift: 127 };

export function toStatements(pieces: Pieces<SqlHole>, dialect: Dialect): BoundStatement[] {
  // Fragments can join into new tokens, so the whole is read once more, as the server will.
  return split(placeHoles(flatten(pieces, dialect), dialect)).map((items) => bind(items, dialect));
}

/** Without recursion: SQL that is added to in a loop nests as deep as the loop is long. */
function flatten(pieces: Pieces<SqlHole>, dialect: Dialect): Pieces<SqlHole> {
  const flat: (string | SqlHole)[] = [];
  const pending: Item[] = [];
  const open = (fragment: Pieces<SqlHole>): void => {
    const items = placeHoles(fragment, dialect);
    if (textOf(items.at(-1)).startsWith("--")) pending.push({ kind: "space", text: "\n" });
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

function split(items: readonly Item[]): Item[][] {
  const statements: Item[][] = [];
  let start = 0;
  let parentheses = 0;
  // BEGIN ATOMIC, and each CASE inside it, is closed by an END.
  let blocks = 0;
  let previous = "";
  for (const [index, item] of items.entries()) {
    if (isBlank(item)) continue;
    const text = isToken(item) && /word|symbol/.test(item.kind) ? item.text.toLowerCase() : "";
    const isColumn = previous === "." || previous === "as";
    if (text === "(") parentheses++;
    else if (text === ")") parentheses--;
    else if (text === "atomic" && previous === "begin") blocks++;
    else if (text === "case" && blocks > 0 && !isColumn) blocks++;
    else if (text === "end" && blocks > 0 && !isColumn) blocks--;
    else if (text === ";" && parentheses <= 0 && blocks === 0) {
      statements.push(items.slice(start, index));
      start = index + 1;
    }
    previous = text;
  }
  statements.push(items.slice(start));
  return statements.filter((statement) => !statement.every(isBlank));
}

function bind(items: readonly Item[], dialect: Dialect): BoundStatement {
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
  if (values.length > 0) checkParameters(items, values.length);
  const text = parts.map((text, index) => (index === 0 ? text : `$${index}${text}`)).join("");
  return { text, values, parts };
}

function checkParameters(items: readonly Item[], count: number): void {
  const written = items.map(textOf).find((text) => /^\$\d+$/.test(text));
  if (written) {
    throw refusal(
      "sql/own-placeholder",
      `A statement has both holes and a ${written} of its own, which would read a hole's value.`,
      `Replace ${written} with a hole.`,
    );
  }
  if (count > MAX_PARAMETERS) {
    throw refusal(
      "sql/too-many-values",
      `A statement has ${count} values, and the limit is ${MAX_PARAMETERS}.`,
      "Pass a list as one value, with = any(…) or unnest(…).",
    );
  }
}

function quoteName(name: string, dialect: Dialect): string {
  if (Buffer.byteLength(name) > MAX_NAME_BYTES[dialect]) {
    throw refusal(
      "sql/bad-identifier",
      `The name "${name}" is over ${MAX_NAME_BYTES[dialect]} bytes long, so the server would cut it.`,
      "Use a shorter name.",
    );
  }
  return `"${name.replaceAll('"', '""')}"`;
}
