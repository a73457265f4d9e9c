import { didYouMean, type MillraceError, refusal } from "@millrace/core";
import type { Declared } from "../cells/types.ts";
import { show } from "../cells/values.ts";
import type { TextRow } from "../plan/relation.ts";
import { missingFrom } from "./raw-table.ts";

export const HEADER_SEARCH_ROWS = 200;
const MAX_COLUMNS = 10_000;
const MOST_NAMES_SHOWN = 100;

export interface HeaderOptions {
  /** Lines to pass over first. Rarely needed: the header is found by the declared names. */
  skip?: number;
  /** The names of all columns, in order, for a file that has no header. */
  header?: readonly string[];
}

export interface SheetRow {
  readonly line: number;
  readonly cells: TextRow;
}

export function namesIn(row: SheetRow): string[] {
  return row.cells.map((cell) => cell?.trim() ?? "");
}

export function filled(row: SheetRow): number {
  return namesIn(row).filter(Boolean).length;
}

/** pandas and R write their row labels first, under no name. */
export function withLabelsNamed(names: readonly string[], sample: readonly SheetRow[]): string[] {
  const rows = sample.filter((row) => filled(row) > 0);
  const hasLabels = rows.length > 0 && rows.every((row) => namesIn(row)[0]);
  return names.map((name, index) => (index === 0 && !name && hasLabels ? "row_label" : name));
}

/**
 * Of the ways to split a file into rows, takes the first row that holds every declared column. With
 * none declared, it is the first row that is as wide as most.
 */
export function findHeader<Row extends SheetRow>(
  path: string,
  splits: readonly (readonly Row[])[],
  declared: readonly Declared[],
): Row {
  const rows = (declared.length > 0 ? splits.flat() : widestRows(splits))
    .filter((row) => filled(row) > 0)
    .sort((a, b) => a.line - b.line || filled(b) - filled(a));
  const header = rows.find((row) => missingFrom(namesIn(row), declared).length === 0);
  if (header) return checked(path, header);

  const lacking = (row: Row): number => missingFrom(namesIn(row), declared).length;
  const [nearest] = rows.toSorted((a, b) => lacking(a) - lacking(b));
  if (!nearest) {
    throw refusal(
      "transform/empty-file",
      `${path} is empty: it does not even have a header.`,
      "Check the export that made it.",
    );
  }
  const shown = lacking(nearest) < declared.length ? nearest : (widestRows(splits)[0] ?? nearest);
  throw missingColumns(path, namesIn(shown).filter(Boolean), declared);
}

/** A number, a date or a time, which is seldom a column's name. */
export function looksLikeValue(cell: string): boolean {
  return /^[-+]?\d[\d.,:/ TZ+-]*$/.test(cell);
}

/** Whether `row` is the header of `next`, though it leaves a column unnamed, as pandas and R do. */
function namesAllButSome(row: SheetRow | undefined, next: SheetRow | undefined): boolean {
  if (!row || !next) return false;
  const [names, cells] = [namesIn(row), namesIn(next)];
  const hasLabels = !names[0] && cells.every((cell, index) => index === 0 || !cell || names[index]);
  const isMostlyNamed = filled(row) * 2 > filled(next) && !names.some(looksLikeValue);
  return (
    (hasLabels && filled(next) > 1) ||
    (isMostlyNamed && row.line + 1 === next.line && cells.some(looksLikeValue))
  );
}

function widestRows<Row extends SheetRow>(splits: readonly (readonly Row[])[]): Row[] {
  const tables = splits.map((rows) => {
    const full = rows.filter((row) => filled(row) > 0);
    const widths = full.map(filled).sort((a, b) => a - b);
    const usual = widths[Math.floor(widths.length / 2)] ?? 0;
    const first = full.findIndex((row) => filled(row) >= usual);
    const table = full.slice(namesAllButSome(full[first - 1], full[first]) ? first - 1 : first);
    const regular = table.filter((row) => row.cells.length === table[0]?.cells.length).length;
    return { table, usual, regular: usual > 1 ? regular : 0 };
  });
  return tables.sort((a, b) => b.regular - a.regular || b.usual - a.usual)[0]?.table ?? [];
}

function checked<Row extends SheetRow>(path: string, header: Row): Row {
  const names = namesIn(header).filter(Boolean);
  if (header.cells.length > MAX_COLUMNS) {
    throw refusal(
      "transform/too-many-columns",
      `${path} has ${header.cells.length} columns, and the limit is ${MAX_COLUMNS}.`,
      "Check that its lines end where they should.",
    );
  }
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated === undefined) return header;
  throw refusal(
    "transform/duplicate-column",
    `${path}, line ${header.line}: the header has ${show(repeated)} twice.`,
    "Rename one in the file, or pass header: [...] with skip to name the columns yourself.",
  );
}

export function missingColumns(
  path: string,
  found: readonly string[],
  declared: readonly Declared[],
): MillraceError {
  const missing = missingFrom(found, declared);
  const more = found.length > MOST_NAMES_SHOWN ? ", …" : "";
  return refusal(
    "transform/missing-column",
    `${path} has no column ${missing.map(show).join(", ")}.${didYouMean(missing[0] ?? "", found)} ` +
      `Found: ${found.slice(0, MOST_NAMES_SHOWN).map(show).join(", ")}${more}.`,
    found.some((name) => name.includes("\0"))
      ? 'Its names hold NUL characters: pass encoding: "utf-16".'
      : "Declare the columns as the file names them. `millrace inspect FILE` prints the declaration.",
  );
}
