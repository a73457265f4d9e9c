import type { Columns, ColumnType, RowOf, RowSource, TableFile, ValueOf } from "@millrace/core";
import { parsingFormat } from "./cells/date-formats.ts";
import { type Declared, parseColumns, TIMES } from "./cells/types.ts";
import type { Cell } from "./cells/values.ts";
import type { Session } from "./engine/session.ts";
import type { Flat, Frame } from "./frame.ts";
import { badOption, checkOptions, type KnownOptions } from "./plan/options.ts";
import type { Relation } from "./plan/relation.ts";
import { frameOf } from "./planned-frame.ts";
import { type CsvOptions, csvTable } from "./read/csv.ts";
import { type Field, type FlattenOptions, flattenPlan } from "./read/flatten.ts";
import { jsonTable } from "./read/json.ts";
import { parquetTable } from "./read/parquet.ts";
import { CELL_OPTIONS, type FileOptions, type RawTable } from "./read/raw-table.ts";
import { rowsPlan } from "./read/rows.ts";
import { SHEET_OPTIONS } from "./read/sheet.ts";
import { demandTableFile, tableFilePlan } from "./read/table-file.ts";
import { typeTable } from "./read/typed-table.ts";
import { concatenate } from "./steps/reshape.ts";

/**
 * Declared columns are checked and typed. The others travel along as text: nothing is guessed.
 *
 * @example readCsv({ path: "data/people.csv", columns: { name: "text", age: "int?" } })
 */
export function readCsv<const C extends Columns>(
  options: FileOptions<C> & CsvOptions,
): Frame<RowOf<C>> {
  const own = { ...SHEET_OPTIONS, delimiter: null, encoding: null, quotedEmpty: ["text", "null"] };
  return readFiles("readCsv", options, own, csvTable);
}

/** An array of flat records, or one record on each line. For nested data, see `flattenJson`. */
export function readJson<const C extends Columns>(
  options: FileOptions<C> & { encoding?: string },
): Frame<RowOf<C>> {
  return readFiles("readJson", options, { encoding: null }, jsonTable);
}

/** Undeclared columns keep the types that the file gives them. */
export function readParquet<const C extends Columns>(options: FileOptions<C>): Frame<RowOf<C>> {
  return readFiles("readParquet", options, {}, parquetTable);
}

/** Reopens what another task wrote, with its column types, whatever the format. */
export function readTable<Row>(file: TableFile<Row>): Frame<Row> {
  return frameOf(tableFilePlan(demandTableFile(file)));
}

/** Types come from the values. Pass `columns` where the list may be empty or a column all null. */
export function fromRows<Row extends Record<keyof Row, Cell>>(
  rows: readonly Row[] | RowSource<Row>,
  columns?: NoInfer<Record<keyof Row, ColumnType>>,
): Frame<Row> {
  if (!Array.isArray(rows) && typeof (rows as RowSource<Row> | undefined)?.batches !== "function") {
    throw badOption(
      "The rows",
      rows,
      "a list of objects, or a source of rows such as a query's stream",
    );
  }
  return frameOf(rowsPlan(rows, columns));
}

/** One row per entry of a keyed object (or of an array, keyed by index). `key` names a text column. */
export function flattenJson<const F extends Record<string, Field>, K extends string = never>(
  options: ({ path: string; data?: never } | { data: unknown; path?: never }) &
    FlattenOptions<F, K>,
): Frame<Flat<Record<K, string> & { -readonly [N in keyof F]: ValueOf<F[N]["type"]> }>> {
  const own = {
    data: null,
    key: null,
    root: null,
    explode: null,
    lines: [true, false],
    encoding: null,
  };
  checkOptions("flattenJson", options, { ...CELL_OPTIONS, ...own });
  return frameOf(flattenPlan({ ...options } as Parameters<typeof flattenPlan>[0]));
}

function readFiles<Row, Options extends FileOptions<Columns>>(
  reader: string,
  given: Options,
  own: KnownOptions,
  open: (
    session: Session,
    path: string,
    declared: Declared[],
    options: Options,
  ) => Promise<RawTable>,
): Frame<Row> {
  checkOptions(reader, given, { ...CELL_OPTIONS, ...own });
  const options = { ...given };
  const declared = parseColumns(options.columns);
  for (const [name, format = ""] of Object.entries(options.formats ?? {})) {
    if (!declared.some((column) => column.name === name && TIMES.includes(column.type.kind))) {
      throw badOption("A key of formats", name, "a column that is declared as a date or timestamp");
    }
    parsingFormat(format);
  }
  const paths = [options.path].flat() as string[];
  if (paths.length === 0) throw badOption("path", "", "at least one file");

  return frameOf(async (session) => {
    const parts: Relation[] = [];
    for (const path of paths) {
      parts.push(await typeTable(session, await open(session, path, declared, options), options));
    }
    return concatenate(parts);
  });
}
