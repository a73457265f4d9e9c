import type { Declared } from "../cells/types.ts";
import { badOption } from "../plan/options.ts";
import type { TextRow } from "../plan/relation.ts";
import { type CsvRow, LINE_END, type Quoting, splitRows } from "./csv-rows.ts";
import {
  filled,
  findHeader,
  HEADER_SEARCH_ROWS,
  type HeaderOptions,
  namesIn,
  type SheetRow,
  withLabelsNamed,
} from "./header.ts";
import { delimiterDoubts, headerDoubts } from "./layout-doubts.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const FEWEST_LAST_ROWS = 10;
/** How much of a file's start is searched for the header. */
export const HEAD_CHARACTERS = 512 * 1024;

export interface LayoutOptions extends HeaderOptions {
  /** By default whichever of comma, semicolon, tab and bar makes the header. */
  delimiter?: string;
  /** "none" reads a quote as plain text. By default a cell may be in double quotes. */
  quoting?: Quoting;
}

export interface CsvLayout {
  readonly delimiter: string;
  readonly quoting?: Quoting;
  readonly doubts: readonly string[];
  /** Empty for a column without a name. */
  readonly names: readonly string[];
  /** The lines before the first row of data. */
  readonly linesAbove: number;
  /** The first rows of data. */
  readonly sample: readonly SheetRow[];
  /** A space follows every delimiter, and is no part of the value. */
  readonly spaced: boolean;
  /** Spaces pad each column to one width, and are no part of the values. */
  readonly aligned: boolean;
  readonly quotedHeader: boolean;
  /** Nothing above the data could make DuckDB count its lines another way. */
  readonly simple: boolean;
}

type Candidate = CsvRow & { delimiter: string };

export function findLayout(
  path: string,
  start: string,
  declared: readonly Declared[],
  options: LayoutOptions,
): CsvLayout {
  const lines = firstLines(start, (options.skip ?? 0) + HEADER_SEARCH_ROWS);
  const announced = /^"?sep=(.)"?[,;\t]*\r?\n?$/i.exec(lines[0] ?? "")?.[1];
  const skip = Math.max(options.skip ?? 0, announced ? 1 : 0);
  const head = lines.slice(skip).join("");
  const given = options.delimiter ?? announced;
  if (given !== undefined && (given.length !== 1 || /["\r\n]/.test(given))) {
    throw badOption("delimiter", given, "one character other than a quote or a line end");
  }

  const delimiters = given
    ? [given]
    : DELIMITERS.filter((one) => one === "," || head.includes(one));
  const splits = delimiters.map((delimiter) =>
    [...splitRows(head, delimiter, skip + 1, true, options.quoting)]
      .filter((row) => !row.broken)
      .map((row) => ({ ...row, delimiter })),
  );
  const candidates = options.header ? [[givenHeader(options.header, splits, skip, given)]] : splits;
  const header = findHeader(path, candidates, declared);

  const { delimiter } = header;
  const linesAbove = header.nextLine - 1;
  const written = options.header ? [] : (lines[header.line - 1] ?? "").trim().split(delimiter);
  const lineEnds = lines.slice(0, linesAbove + 1).flatMap((line) => line.match(LINE_END) ?? []);
  const named = written.filter(Boolean);
  const rows = splits[delimiters.indexOf(delimiter)] ?? [];
  const sample = rows.filter((row) => row.line > linesAbove);
  const isGuess = declared.length === 0 && !options.header;
  return {
    delimiter,
    quoting: options.quoting,
    doubts: isGuess
      ? [...headerDoubts(header, rows), ...(given ? [] : delimiterDoubts(header, splits))]
      : [],
    names: withLabelsNamed(namesIn(header), sample),
    linesAbove,
    sample,
    aligned: isAligned(written.length > 1 ? header : undefined, sample),
    spaced: named.length > 1 && named.slice(1).every((cell) => cell.startsWith(" ")),
    quotedHeader:
      options.quoting !== "none" &&
      named.length > 0 &&
      named.every((cell) => /^ ?"[^"]*"$/.test(cell)),
    simple:
      new Set(lineEnds).size < 2 &&
      header.nextLine <= header.line + 1 &&
      lines.slice(0, header.line - 1).every((line) => !line.includes('"')),
  };
}

/** Undefined unless the rows are plainly right: the text may start inside a quoted cell. */
export function lastRowsIn(ending: string | undefined, layout: CsvLayout): TextRow[] | undefined {
  const whole = (ending ?? "").replace(/^[^\r\n]*/, "");
  const rows = [...splitRows(whole, layout.delimiter, 1, true, layout.quoting)].filter(
    (row) => filled(row) > 0,
  );
  const isRegular = rows.every((row) => !row.broken && row.cells.length === layout.names.length);
  return isRegular && rows.length >= FEWEST_LAST_ROWS ? rows.map(({ cells }) => cells) : undefined;
}

function isAligned(header: SheetRow | undefined, sample: readonly SheetRow[]): boolean {
  if (!header) return false;
  const inner = (row: SheetRow): string[] => row.cells.slice(0, -1).map((cell) => cell ?? "");
  const widths = (row: SheetRow): string => String(inner(row).map((cell) => cell.length));
  const rows = [header, ...sample.filter((row) => filled(row) > 0)];
  const isPadded = (row: SheetRow): boolean => inner(row).some((cell) => cell !== cell.trim());
  return isPadded(header) && rows.every((row) => widths(row) === widths(header));
}

export function firstLines(text: string, count: number): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/gy)) {
    if (lines.length === count) break;
    lines.push(line);
  }
  return lines;
}

function givenHeader(
  names: readonly string[],
  splits: readonly Candidate[][],
  skip: number,
  given: string | undefined,
): Candidate {
  const firstRows = splits.map((rows) => rows.find((row) => filled(row) > 0));
  const fitting = firstRows.find((row) => row?.cells.length === names.length);
  const delimiter = fitting?.delimiter ?? given ?? ",";
  return { line: skip, nextLine: skip + 1, cells: [...names], broken: false, delimiter };
}
