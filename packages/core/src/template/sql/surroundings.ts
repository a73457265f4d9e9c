import { isBlank, isToken, type Item, misplaced, textOf } from "./place-holes.ts";

/** What may follow a whole key of ORDER BY, GROUP BY or PARTITION BY. */
const END_OF_KEY =
  /^(?:|[,)]|asc|desc|nulls|limit|offset|fetch|for|having|order|rows|range|union|except|intersect)$/;

/** Refuses the holes of a statement that the server would accept with another meaning. */
export function checkSurroundings(statement: readonly Item[]): void {
  for (const [index, item] of statement.entries()) {
    if (isToken(item) || !(touches(statement[index - 1]) || touches(statement[index + 1])))
      continue;
    throw misplaced(
      item,
      "right against other text, but it can only be a whole value or a whole name",
      "Put a space between them, or build a name in one hole: {{ ('sales_' ~ ds_nodash) | id }}.",
    );
  }
  checkValues(statement.filter((item) => !isBlank(item)));
}

function touches(item: Item | undefined): boolean {
  if (item === undefined) return false;
  return !isToken(item) || /word|name|string|body|placeholder/.test(item.kind) || item.text === "$";
}

function checkValues(items: readonly Item[]): void {
  const wordAt = (index: number): string => textOf(items[index]).toLowerCase();
  // The clause whose keys are being listed, here and outside each open bracket.
  let clause: string | undefined;
  const outer: (string | undefined)[] = [];
  for (const [index, item] of items.entries()) {
    const [word, previous] = [wordAt(index), wordAt(index - 1)];
    if (word === "(" || word === "[") outer.push(clause);
    if (/^(?:[([]|select|returning)$/.test(word)) clause = undefined;
    if (word === ")" || word === "]") clause = outer.pop();
    if (word === "by" && /^(?:order|group|partition)$/.test(previous)) clause = `${previous} by`;
    if (isToken(item) || item.content?.kind !== "value") continue;

    const isList = item.isJoined || Array.isArray(item.content.value);
    if (previous === "(" && wordAt(index - 2) === "in" && isList) {
      throw misplaced(
        item,
        "in an IN list, where all its items would be one single value",
        "Write in (${sql.join(items)}), or where the database has arrays pass the list itself to = any(…).",
      );
    }
    if (clause && (previous === "by" || previous === ",") && END_OF_KEY.test(wordAt(index + 1))) {
      throw misplaced(
        item,
        `after ${clause.toUpperCase()}, where it would be the same value for every row`,
        "To name a column, write {{ name | id }} or ${sql.id(name)}.",
      );
    }
  }
}
