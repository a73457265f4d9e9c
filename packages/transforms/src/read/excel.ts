import { didYouMean, MillraceError, refusal } from "@millrace/core";
import type { CellType, Declared } from "../cells/types.ts";
import { show } from "../cells/values.ts";
import type { Session } from "../engine/session.ts";
import { openInput } from "../files/input.ts";
import {
  findHeader,
  HEADER_SEARCH_ROWS,
  type HeaderOptions,
  namesIn,
  type SheetRow,
  withLabelsNamed,
} from "./header.ts";
import { headerDoubts } from "./layout-doubts.ts";
import { DAY_MS } from "./number-formats.ts";
import { foldName, isPointFraction, markedAsText, type RawTable } from "./raw-table.ts";
import { type SheetOptions, sheetTable, stagedRow } from "./sheet.ts";
import { type StagedRow, stageRows } from "./staging.ts";
import { readWorkbook, UNCALCULATED, type WorkbookCell, type Worksheet } from "./workbook.ts";

export interface ExcelOptions extends HeaderOptions, SheetOptions {
  /** By default the one sheet that has the declared columns. */
  sheet?: string;
}

export async function excelTable(
  session: Session,
  file: string,
  declared: readonly Declared[],
  options: ExcelOptions,
): Promise<RawTable> {
  const { path: workbook } = await openInput(session, file);
  const sheets = await session.once(`workbook ${workbook}`, () => readWorkbook(workbook));
  const { path, data, header } = chooseSheet(workbook, sheets, declared, options);
  const body = data.slice(header.line);
  const names = withLabelsNamed(namesIn(header), firstRowsFrom(data, header.line));

  const byName = new Map(declared.map(({ name, type }) => [foldName(name), type]));
  const spellings = names.map((name, index) => ({
    type: byName.get(foldName(name)),
    withTime: body.some(
      ({ [index]: cell }) => cell instanceof Date && cell.getTime() % DAY_MS !== 0,
    ),
  }));
  function* rows(): Generator<StagedRow> {
    for (const [index, row] of body.entries()) {
      const cells = row.map((cell, column) => textOf(cell, spellings[column]));
      const staged = {
        ...stagedRow({ line: header.line + index + 1, cells }, names, "row"),
        cells: row.map((cell, column) =>
          typeof cell === "string" ? markedAsText(cell, spellings[column]?.type) : cells[column]!,
        ),
      };
      const formula = cells.indexOf(UNCALCULATED);
      if (formula === -1) yield staged;
      else {
        const problem = `the formula under "${names[formula]}" has no saved result (open the workbook and save it again)`;
        yield { ...staged, problem };
      }
    }
  }
  const sql = await session.once(JSON.stringify([path, header, spellings]), () =>
    stageRows(session, names.length, rows()),
  );
  const isGuess = declared.length === 0 && !options.header;
  const doubts = isGuess ? headerDoubts(header, firstRowsFrom(data, options.skip ?? 0)) : [];
  const showsPoint = body.some((row) => row.some(isPointFraction));
  const sheet = {
    path,
    names,
    point: "certain" as const,
    showsPoint,
    doubts,
    sql,
    withPlaces: async () => sql,
  };
  return sheetTable(session, sheet, declared, options);
}

function chooseSheet(
  workbook: string,
  sheets: readonly Worksheet[],
  declared: readonly Declared[],
  { sheet: wanted, skip = 0, header: given }: ExcelOptions,
): Worksheet & { path: string; header: SheetRow } {
  const failures: MillraceError[] = [];
  /** These have the columns, under a header that cannot be used. */
  const flawed: string[] = [];
  const named = sheets.filter(({ sheet }) => wanted === undefined || sheet === wanted);
  const fitting = named.flatMap(({ sheet, data }) => {
    const path = `${workbook}, sheet "${sheet}"`;
    const rows = given ? [{ line: skip, cells: [...given] }] : firstRowsFrom(data, skip);
    try {
      const header = findHeader(path, [rows], declared);
      return given && data.length === 0 ? [] : { sheet, data, path, header };
    } catch (error) {
      if (!MillraceError.is(error)) throw error;
      failures.push(error);
      if (!["transform/empty-file", "transform/missing-column"].includes(error.code))
        flawed.push(sheet);
      return [];
    }
  });
  if (fitting.length === 1 && flawed.length === 0) return fitting[0]!;
  const failure = failures.find(({ code }) => code !== "transform/empty-file") ?? failures[0];
  if (fitting.length === 0 && failure) throw failure;

  const names =
    fitting.length > 0
      ? [...fitting.map(({ sheet }) => sheet), ...flawed]
      : sheets.map(({ sheet }) => sheet);
  throw refusal(
    "transform/which-sheet",
    fitting.length > 0
      ? `${workbook} has more than one sheet with ${declared.length > 0 ? "these columns" : "data"}.`
      : `${workbook} has no sheet ${show(wanted)}.${didYouMean(wanted ?? "", names)}`,
    `Pass one of these as sheet: ${names.map(show).join(", ")}.`,
  );
}

function firstRowsFrom(data: Worksheet["data"], skip: number): SheetRow[] {
  return data.slice(skip, skip + HEADER_SEARCH_ROWS).map((row, index) => ({
    line: skip + index + 1,
    cells: row.map((cell) => textOf(cell)),
  }));
}

function textOf(
  cell: WorkbookCell,
  as: { type?: CellType; withTime?: boolean } = {},
): string | null {
  if (cell === null || typeof cell === "string") return cell;
  if (typeof cell === "boolean") return String(cell);
  if (cell instanceof Date) {
    const [day = "", time = ""] = cell.toISOString().split(/[TZ]/);
    return as.withTime ? `${day} ${time.replace(".000", "")}` : day;
  }
  const value = Number(cell.digits);
  if (as.type?.kind === "float" || /^-?\d+$/.test(cell.digits)) return cell.digits;
  // Past 2^53 the last digits are lost, and must not pass for an id.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  // Excel works to 15 digits, and stores 0.3 as 0.30000000000000004.
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}
