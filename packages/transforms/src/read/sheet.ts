import { counted, refusal } from "@millrace/core";
import { type Declared, plain, TEXTS } from "../cells/types.ts";
import { show } from "../cells/values.ts";
import { RECHECK_SQL } from "../engine/failures.ts";
import type { Session } from "../engine/session.ts";
import { allOf, anyOf, quote, trimmed } from "../engine/sql.ts";
import { type KnownOptions, textList, wholeNumber, YES_OR_NO } from "../plan/options.ts";
import { countRows, numbered, type TextRow } from "../plan/relation.ts";
import type { SheetRow } from "./header.ts";
import {
  matchColumns,
  mayBeMarked,
  type RawColumn,
  type RawTable,
  TOTALS_ROW,
} from "./raw-table.ts";
import type { StagedRow } from "./staging.ts";
import { findSubtotals, isUsualLabel } from "./subtotals.ts";
import { findTotals } from "./totals-row.ts";

// What CSV files and workbooks share: rows under a header, some of which are not data.

export interface SheetOptions {
  /** Takes the spaces off both ends of every cell. By default text is kept as it is. */
  trim?: boolean;
  /** What to do with a total or subtotal that sums the rows above it. By default it fails. */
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

export interface Sheet
  extends Pick<RawTable, "path" | "point" | "showsPoint" | "doubts" | "sql" | "withPlaces"> {
  /** Empty for a column without a name. */
  readonly names: readonly string[];
  /** The last rows that are not empty, where they are cheap to get. */
  readonly lastRows?: readonly TextRow[] | undefined;
  /** Given where the file's start and end hold no subtotal's label: its first rows. */
  readonly unlabelledRows?: readonly SheetRow[] | undefined;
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

/** Tests the first column of words. In a column of another type a label does not fit anyway. */
function labelTest(
  names: readonly string[],
  columns: readonly RawColumn[],
  rows: readonly SheetRow[],
): string {
  const texts = names
    .flatMap((name, index) => (name ? index : []))
    .filter((_, at) => TEXTS.includes(columns[at]?.declared?.kind ?? "text"));
  const hasWords = (index: number): boolean =>
    rows.some(({ cells }) => /\p{L}{2}/u.test(cells[index] ?? ""));
  const index = texts.find(hasWords) ?? texts[0];
  return index === undefined ? "false" : isUsualLabel(`t.c${index}`);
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

  // A quoted "" is a value, so a row that has one is not empty.
  const isEmpty = allOf([
    ...cells.map(
      (cell) =>
        `(${cell} is null or (${cell} not between '!' and '~' and ${cell} <> '' and ${trimmed(cell)} = ''))`,
    ),
    "t.problem is null",
  ]);
  const mayBeNulls = names.length === 1 && columns[0]?.declared?.nullable && !options.emptyRows;
  const emptyRows = { sql: `from (${sheet.sql}) t where ${isEmpty}` };
  if (mayBeNulls && (await countRows(session, emptyRows)) > 0) {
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
    // Joined files each bring their own byte order mark.
    const repeats = named.map((cell, index) => {
      const name = found[index]?.name ?? "";
      return index === 0
        ? `${cell} in (${quote(name)}, ${quote(`\ufeff${name}`)})`
        : `${cell} = ${quote(name)}`;
    });
    problems.push(`when ${allOf(repeats)} then 'it repeats the header'`);
  }
  let source = sheet.sql;
  const filled = (sql: string): string => `from (${sql}) t where not ${isEmpty}`;
  const search = {
    sql: filled(source),
    width: names.length,
    lastRows: sheet.lastRows,
    trustLabel: options.totalsRow === "skip",
  };
  if (options.totalsRow !== "keep" && named.length > 1) {
    const totals = await findTotals(session, search);
    // A pass of its own would slow every clean file, so the read watches one column for labels.
    const watched = sheet.unlabelledRows && labelTest(names, columns, sheet.unlabelledRows);
    if (watched && !session.careful) problems.push(`when ${watched} then ${RECHECK_SQL}`);
    const hasLabels =
      !watched ||
      (session.careful &&
        (await countRows(session, { sql: `from (${source}) t where ${watched}` })) > 0);
    const positions = hasLabels ? await findSubtotals(session, search.sql, names.length) : [];
    if (totals || positions.length > 0) {
      source = await sheet.withPlaces();
      const rows = numbered({ sql: filled(source) });
      const last = totals ? [`(select max(position) from ${rows})`] : [];
      const places = await session.rows(
        `select place from ${rows} where position in (${[...positions, ...last].join(", ")})`,
      );
      const isTotal = `(t.place in (${places.map(([place]) => quote(String(place))).join(", ")}) or ${totals?.subtotals ?? "false"})`;
      if (options.totalsRow === "skip") dropped.push(isTotal);
      else problems.push(`when ${isTotal} then ${quote(TOTALS_ROW)}`);
    }
  }

  // Numbers are trimmed as they are read, and until then a space may mark one as text.
  const values = named.map((cell, index) => {
    const trims = options.trim && !mayBeMarked(sheet, columns[index]!);
    return `${trims ? trimmed(cell) : cell} as c${index}`;
  });
  const problem =
    problems.length > 0 ? `coalesce(t.problem, case ${problems.join(" ")} end)` : "t.problem";
  const tidied = (sql: string, ...more: string[]): string =>
    `select ${[...values, ...more].join(", ")}, ${problem} as problem from (${sql}) t
      where case when ${anyOf(dropped)} then false else true end`;
  return {
    path,
    columns,
    point: sheet.point,
    showsPoint: sheet.showsPoint,
    doubts: sheet.doubts,
    sql: tidied(source),
    withPlaces: async () => tidied(await sheet.withPlaces(), "t.place"),
  };
}
