import { refusal } from "@millrace/core";
import { type Declared, plain } from "../cells/types.ts";
import { counted, show } from "../cells/values.ts";
import { RECHECK_SQL } from "../engine/failures.ts";
import type { Session } from "../engine/session.ts";
import { allOf, anyOf, matches, quote, trimmed } from "../engine/sql.ts";
import { respellNumber } from "../cells/spellings.ts";
import { type KnownOptions, textList, wholeNumber, YES_OR_NO } from "../plan/options.ts";
import type { SheetRow } from "./header.ts";
import { matchColumns, type RawTable } from "./raw-table.ts";
import type { StagedRow } from "./staging.ts";

// What CSV files and workbooks share: rows under a header, some of which are not data.

export interface SheetOptions {
  /** Takes the spaces off both ends of every cell. By default text is kept as it is. */
  trim?: boolean;
  /** What to do with a last row that is labelled as a total and sums a column. By default it fails. */
  totalsRow?: "skip" | "keep";
  /** "keep" reads a row of empty cells as a row of nulls. By default it is skipped. */
  emptyRows?: "skip" | "keep";
}

export const SHEET_OPTIONS: KnownOptions = {
  skip: wholeNumber,
  header: textList,
  trim: YES_OR_NO,
  totalsRow: ["skip", "keep"],
  emptyRows: ["skip", "keep"],
};

export interface Sheet extends Pick<RawTable, "path" | "point" | "sql" | "withPlaces"> {
  /** Empty for a column without a name. */
  readonly names: readonly string[];
  /** The end of the file's text, where it is cheap to get. */
  readonly ending?: string | undefined;
}

/** Marks a row that has cells beyond the header's, or lacks some that it names. */
export function stagedRow(row: SheetRow, names: readonly string[], unit: string): StagedRow {
  const { cells } = row;
  const place = `${unit} ${row.line}`;
  if (cells.length === names.length) return { place, cells };
  const used = cells.findLastIndex((cell) => cell?.trim()) + 1;
  const isRagged =
    used > names.length || (used > 0 && cells.length <= names.findLastIndex(Boolean));
  if (!isRagged) return { place, cells };
  const problem = `it has ${counted(cells.length, "cell")} where the header has ${names.length}`;
  return {
    place,
    cells,
    problem: `${problem} (${cells
      .map((cell) => show(cell ?? ""))
      .slice(0, 50)
      .join(", ")})`,
  };
}

const TOTAL_WORD = "totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|합계|총계|合計|合计";
const TOTAL_LABEL = String.raw`(?i)\s*((grand|sub)[ -]?)?(${TOTAL_WORD})\s*(\(.*\)\s*)?:?\s*`;

/** False only if the last row is in sight and has no such word, which spares every row a test. */
function mayEndInTotal(ending: string | undefined): boolean {
  const lines = (ending ?? "").split(/[\r\n]/).slice(1);
  const last = lines.findLast((line) => /[\p{L}\p{N}]/u.test(line));
  const isWhole = last !== undefined && last.split('"').length % 2 === 1;
  return !isWhole || new RegExp(TOTAL_WORD, "i").test(last);
}

export async function sheetTable(
  session: Session,
  sheet: Sheet,
  declared: readonly Declared[],
  options: SheetOptions,
): Promise<RawTable> {
  const { path, names } = sheet;
  const cells = names.map((_, index) => `t.c${index}`);
  const named = cells.filter((_, index) => names[index]);
  const found = names.filter(Boolean).map((name) => ({ name, type: plain("text", true) }));
  const columns = matchColumns(path, found, declared);
  /** In a careful run, whether any row is so. Otherwise such a row makes the run start again. */
  const trips: string[] = [];
  const anyRow = async (condition: string): Promise<boolean> => {
    if (!session.careful) return trips.push(condition) < 0;
    return (await session.number(`select count(*) from (${sheet.sql}) t where ${condition}`)) > 0;
  };

  // A quoted "" is a value, so a row that has one is not empty.
  const isEmpty = allOf([
    ...cells.map(
      (cell) =>
        `(${cell} is null or (${cell} not between '!' and '~' and ${cell} <> '' and ${trimmed(cell)} = ''))`,
    ),
    "t.problem is null",
  ]);
  const mayBeNulls = names.length === 1 && columns[0]?.declared?.nullable && !options.emptyRows;
  if (mayBeNulls && (await anyRow(isEmpty))) {
    throw refusal(
      "transform/ambiguous-empty-row",
      `${path} has one column and some empty lines, which may be nulls or may be nothing.`,
      'Pass emptyRows: "keep" to read them as nulls, or emptyRows: "skip".',
    );
  }
  const dropped = options.emptyRows === "keep" ? [] : [isEmpty];

  const problems = cells.flatMap((cell, index) =>
    names[index]
      ? []
      : `when ${trimmed(cell)} <> '' then 'column ${index + 1} has a value but no name in the header (name it in the file, or pass header and skip)'`,
  );
  if (named.length > 1) {
    const repeats = named.map((cell, index) => `${cell} = ${quote(found[index]?.name ?? "")}`);
    problems.push(`when ${allOf(repeats)} then 'it repeats the header'`);
  }
  let source = sheet.sql;
  const labels = named
    .slice(0, 3)
    .map((cell) => `(strlen(${cell}) < 40 and ${matches(cell, TOTAL_LABEL)})`);
  const looksForTotal =
    options.totalsRow !== "keep" && named.length > 1 && mayEndInTotal(sheet.ending);
  if (looksForTotal && (await anyRow(anyOf(labels)))) {
    const place = await findTotalsRow(
      session,
      await sheet.withPlaces(),
      named,
      isEmpty,
      anyOf(labels),
      options,
    );
    if (place) {
      source = await sheet.withPlaces();
      if (options.totalsRow === "skip") dropped.push(`t.place = ${quote(place)}`);
      else problems.push(`when t.place = ${quote(place)} then 'it is a totals row'`);
    }
  }
  if (trips.length > 0) problems.push(`when ${anyOf(trips)} then ${RECHECK_SQL}`);

  const values = named.map((cell, index) => `${options.trim ? trimmed(cell) : cell} as c${index}`);
  const problem =
    problems.length > 0 ? `coalesce(t.problem, case ${problems.join(" ")} end)` : "t.problem";
  const tidied = (sql: string, ...more: string[]): string =>
    `select ${[...values, ...more].join(", ")}, ${problem} as problem from (${sql}) t
      where case when ${mayBeNulls && !session.careful ? "false" : anyOf(dropped)} then false else true end`;
  return {
    path,
    columns,
    point: sheet.point,
    sql: tidied(source),
    withPlaces: async () => tidied(await sheet.withPlaces(), "t.place"),
  };
}

/** The label alone proves nothing, as Total is also a company: unless told, a column must add up. */
async function findTotalsRow(
  session: Session,
  sql: string,
  cells: readonly string[],
  isEmpty: string,
  isLabelled: string,
  options: SheetOptions,
): Promise<string | undefined> {
  const rows = `(select *, row_number() over () as position from (${sql}) t where not ${isEmpty}) t`;
  const [last] = await session.rows(
    `select place, ${isLabelled} from ${rows} order by position desc limit 1`,
  );
  if (!last?.[1]) return undefined;
  const place = String(last[0]);
  if (options.totalsRow === "skip") return place;
  const sums = cells.flatMap((cell) =>
    ([".", ","] as const).map((mark) => {
      const value = `try_cast(${respellNumber(cell, mark)} as double)`;
      const total = `sum(${value}) filter (place = ${quote(place)})`;
      // A total is often rounded for show.
      return `(count(*) > 2 and ${total} <> 0 and abs(sum(${value}) - 2 * ${total}) <= 0.001 * abs(${total}) + 0.005)`;
    }),
  );
  const [addsUp] = await session.rows(`select ${anyOf(sums)} from (${sql}) t where not ${isEmpty}`);
  return addsUp?.[0] ? place : undefined;
}
