import { type Item, isBlank, isToken, misplaced, type SqlHole, textOf } from "./place-holes.ts";

/** What may follow a whole key of ORDER BY, GROUP BY or PARTITION BY. */
const END_OF_KEY = /^(?:|[,)]|asc|desc|nulls|limit|offset|fetch|for|having|order|rows|range)$/;

/** Refuses what the server would accept with another meaning than the author's. */
export function checkSurroundings(hole: SqlHole, items: readonly Item[], index: number): void {
  if (touches(items[index - 1]) || touches(items[index + 1])) {
    throw misplaced(
      hole,
      "right against other text, but it can only be a whole value or a whole name",
      "Put a space between them, or build a name in one hole: {{ ('sales_' ~ ds_nodash) | id }}.",
    );
  }
  if (hole.content?.kind !== "value") return;
  const before = neighbours(items, index, -1).reverse().join(" ");
  const [after = ""] = neighbours(items, index, 1);
  const isList = Array.isArray(hole.content.value) || /\| ?join\([^|]*\}\}/.test(hole.label);
  if (before === "in (" && isList) {
    throw misplaced(
      hole,
      "in an IN list, where all its items would be one single value",
      "Pass the list itself to = any(…), or write in (${sql.join(items)}).",
    );
  }
  if (/^(?:order|group|partition) by$/.test(before) && END_OF_KEY.test(after)) {
    throw misplaced(
      hole,
      `after ${before.toUpperCase()}, where it would be the same value for every row`,
      "To name a column, write {{ name | id }} or ${sql.id(name)}.",
    );
  }
}

function touches(item: Item | undefined): boolean {
  if (item === undefined) return false;
  return !isToken(item) || /word|name|string|dollar/.test(item.kind) || item.text === "$";
}

/** The two nearest tokens on one side, nearest first. */
function neighbours(items: readonly Item[], index: number, direction: 1 | -1): string[] {
  const found: string[] = [];
  for (let at = index + direction; items[at] && found.length < 2; at += direction) {
    if (!isBlank(items[at])) found.push(textOf(items[at]).toLowerCase());
  }
  return found;
}
