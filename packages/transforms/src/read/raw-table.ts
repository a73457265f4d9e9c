import { refusal } from "@millrace/core";
import { toText } from "../cells/convert.ts";
import { parsingFormat } from "../cells/date-formats.ts";
import { type DateOrder, type DecimalMark, FRACTION_OR_THOUSANDS } from "../cells/spellings.ts";
import { type CellType, type Declared, NUMBERS, plain, TIMES, type Typed } from "../cells/types.ts";
import type { ZoneOptions } from "../cells/zones.ts";
import { substitute } from "../engine/sql.ts";
import { badOption, type KnownOptions, textList, ZONE_OPTIONS } from "../plan/options.ts";

export interface RawColumn {
  readonly name: string;
  /** What the file holds: text, but for Parquet. */
  readonly type: CellType;
  readonly declared?: CellType;
}

/** The `problem` of a row that sums up the others. */
export const TOTALS_ROW = "it is a totals row";

/** A file's cells before they are checked. Every format is read into this. */
export interface RawTable {
  readonly path: string;
  readonly columns: readonly RawColumn[];
  /** Gives c0, c1, … and `problem`, which is null unless the row is broken as a whole. */
  readonly sql: string;
  /** The same with `place` ("line 12"), which can cost another pass over the file. */
  readonly withPlaces: () => Promise<string>;
  /**
   * What "1.234" is in this file. "certain": one of the format's own numbers, as text is passed
   * through `markedAsText`. "likely": a fraction, if `showsPoint` or the column says so. "open":
   * only the column can say.
   */
  readonly point: "certain" | "likely" | "open";
  /** Whether text such as "2.5" shows the point to be the decimal mark. If unset, each column is asked. */
  readonly showsPoint?: boolean;
  /** Where the layout is a guess, why it may be wrong. */
  readonly doubts?: readonly string[];
}

/** How the cells of declared columns are read. */
export interface CellOptions<Name extends PropertyKey = string> extends ZoneOptions {
  /** Settles whether "1,234" is about one or about a thousand. */
  decimal?: DecimalMark;
  /** Settles whether "03/04/2019" is in March or in April. */
  dateOrder?: DateOrder;
  /** A strptime format for a date or timestamp column. */
  formats?: { readonly [N in Name]?: string };
  /** Words that stand for null in declared columns, such as "n/a". */
  nulls?: readonly string[];
  /** A CSV file to receive the rows that do not fit, which otherwise fail the read. */
  rejects?: string;
}

export interface FileOptions<C> extends CellOptions<keyof C> {
  /** Several files are read in turn, each by its own header. */
  path: string | readonly string[];
  columns: C;
}

export const CELL_OPTIONS: KnownOptions = {
  path: null,
  columns: null,
  decimal: [".", ","],
  dateOrder: ["month-first", "day-first"],
  formats: null,
  nulls: textList,
  rejects: null,
  ...ZONE_OPTIONS,
};

export function checkFormats({ formats }: CellOptions, declared: readonly Declared[]): void {
  for (const [name, format = ""] of Object.entries(formats ?? {})) {
    if (!declared.some((column) => column.name === name && TIMES.includes(column.type.kind))) {
      throw badOption("A key of formats", name, "a column that is declared as a date or timestamp");
    }
    parsingFormat(format);
  }
}

/** Text that already ends in spaces gets one more, so that the mark can be taken off again. */
export const TO_MARK = `${FRACTION_OR_THOUSANDS} *`;
const IN_DOUBT = new RegExp(`^${TO_MARK}$`);

const POINT_FRACTION = /^\s*-?(0?\.\d+|\d{4,}\.\d+|[\d,]+\.(\d\d?|\d{4,})|\d+(,\d{3})+\.\d+)\s*$/;

/** Whether the cell is text that is a number only if the point is the decimal mark. */
export function isPointFraction(cell: unknown): boolean {
  return typeof cell === "string" && POINT_FRACTION.test(cell);
}

/** The text "1.234" may be a thousand and the number 1.234 cannot, so a space sets the text apart. */
export function markedAsText(text: string, declared: CellType | undefined): string {
  return declared && NUMBERS.includes(declared.kind) && IN_DOUBT.test(text) ? `${text} ` : text;
}

export function mayBeMarked({ point }: Pick<RawTable, "point">, { declared }: RawColumn): boolean {
  return point === "certain" && declared !== undefined && NUMBERS.includes(declared.kind);
}

/** A cell's text as the file has it, for a message or a rejects file. */
export function asWritten(table: RawTable, cell: RawColumn & Typed): string {
  if (!mayBeMarked(table, cell)) return toText(cell);
  return substitute(cell.sql, `^(${TO_MARK}) $`, String.raw`\1`);
}

export function foldName(name: string): string {
  return name.normalize("NFC").trim().replace(/\s+/g, " ").toLowerCase();
}

/** Gives each declared column's spelling and type to the file's column of that name. */
export function matchColumns(
  path: string,
  found: readonly RawColumn[],
  declared: readonly Declared[],
): RawColumn[] {
  const columns = [...found];
  const folded = found.map(({ name }) => foldName(name));
  for (const { name, type } of declared) {
    const wanted = foldName(name);
    const alike = found.filter((_, index) => folded[index] === wanted);
    const match = alike.length === 1 ? alike[0] : alike.find((column) => column.name === name);
    if (!match || columns[found.indexOf(match)]?.declared) {
      throw refusal(
        "transform/duplicate-column",
        `In ${path}, "${name}" is one of several names that differ only in case or spaces.`,
        "Declare each such column once, spelt exactly as in the file.",
      );
    }
    columns[found.indexOf(match)] = { name, type: match.type, declared: type };
  }
  return columns;
}

export function missingFrom(names: readonly string[], declared: readonly Declared[]): string[] {
  const folded = new Set(names.map(foldName));
  return declared.map(({ name }) => name).filter((name) => !folded.has(foldName(name)));
}

export function withRowNumbers(sql: string, unit: string): () => Promise<string> {
  return async () => `select *, '${unit} ' || row_number() over () as place from (${sql})`;
}

/** For a source that has just the declared columns, as text. */
export function textTable(
  path: string,
  declared: readonly Declared[],
  sql: string,
  withPlaces: RawTable["withPlaces"] = async () => sql,
): RawTable {
  const columns = declared.map(({ name, type }) => ({
    name,
    type: plain("text", true),
    declared: type,
  }));
  return { path, columns, point: "certain", sql, withPlaces };
}

/** Each of `replacements` is like "lower(t.c0) as c0". */
export function withReplaced<Table extends Pick<RawTable, "sql" | "withPlaces">>(
  table: Table,
  replacements: readonly string[],
): Table {
  if (replacements.length === 0) return table;
  const replaced = (sql: string): string =>
    `select * replace (${replacements.join(", ")}) from (${sql}) t`;
  return {
    ...table,
    sql: replaced(table.sql),
    withPlaces: async () => replaced(await table.withPlaces()),
  };
}
