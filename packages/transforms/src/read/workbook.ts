import { readFile } from "node:fs/promises";
import { MillraceError, refusal } from "@millrace/core";
import { MIB } from "../engine/memory.ts";
import { reasonOf } from "../files/file-errors.ts";
import { attribute, cellFormats, type Format } from "./number-formats.ts";

const LARGEST_UNPACKED = 400 * MIB;
/** The library fills every gap up to the last row and column, so one stray cell can cost gigabytes. */
const LARGEST_AREA = 100_000_000;
export const UNCALCULATED = "#UNCALCULATED!";

/** A number keeps the digits that the file has. */
export type WorkbookCell = string | boolean | Date | { digits: string } | null;

export interface Worksheet {
  readonly sheet: string;
  readonly data: readonly (readonly WorkbookCell[])[];
}

export async function readWorkbook(path: string): Promise<Worksheet[]> {
  const [{ default: read }, { unzipSync, zipSync }] = await Promise.all([
    import("read-excel-file/node"),
    import("fflate"),
  ]);
  let [size, area] = [0, 0];
  const fits = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    if (!/\.(xml|rels)$/.test(name)) return false;
    if ((size += originalSize) <= LARGEST_UNPACKED) return true;
    throw refusal(
      "transform/too-large",
      `${path} unpacks to more than 400 MiB.`,
      "Save the sheet as CSV, which has no such limit.",
    );
  };
  try {
    const parts = unzipSync(await readFile(path), { filter: fits });
    const part = (name: string): string => Buffer.from(parts[`xl/${name}.xml`] ?? []).toString();
    const isSet = (name: string): boolean => /^(1|true)$/.test(attribute(part("workbook"), name));
    const formats = cellFormats(part("styles"), isSet("date1904"));
    for (const [name, bytes] of Object.entries(parts)) {
      if (!/worksheets\/[^/]+$/.test(name)) continue;
      const sheet = Buffer.from(bytes).toString();
      const { column, row } = cornerOf(sheet);
      if ((area += columnNumber(column) * row) > LARGEST_AREA) {
        throw refusal(
          "transform/too-large",
          `The sheets of ${path} span more than 100 million cells; one reaches column ${column} and row ${row}.`,
          "Delete the stray cells far from the table, or save the sheet as CSV.",
        );
      }
      const uncalculated = isSet("fullCalcOnLoad") && hasOnlyZeroResults(sheet);
      parts[name] = Buffer.from(spellOut(sheet, formats, uncalculated));
    }
    const options = { trim: false, parseNumber: (digits: string) => ({ digits }) };
    return await read(Buffer.from(zipSync(parts, { level: 0 })), options);
  } catch (error) {
    if (MillraceError.is(error)) throw error;
    throw refusal(
      "transform/bad-workbook",
      `${path} cannot be read as an .xlsx workbook: ${reasonOf(error)}.`,
      "Save it as .xlsx, without a password. Text files are read with readCsv.",
    );
  }
}

/** The last column and the last row in which a cell has content. */
function cornerOf(sheet: string): { column: string; row: number } {
  let [column, row] = ["", 0];
  for (const [, , tag = "", content] of sheet.matchAll(CELL)) {
    const [, letters = "", digits] = /\sr="([A-Z]+)(\d+)"/.exec(tag) ?? [];
    if (!content || !digits) continue;
    if (columnNumber(letters) > columnNumber(column)) column = letters;
    row = Math.max(row, Number(digits));
  }
  return { column, row };
}

function columnNumber(letters: string): number {
  return letters.split("").reduce((number, letter) => 26 * number + letter.charCodeAt(0) - 64, 0);
}

const CELL = /<((?:\w+:)?)c(\s[^>]*[^/>])>(.*?)<\/\1c>/gs;

const FORMULA = /<(\w+:)?f\b/;

function valueIn(content: string): string | undefined {
  return /<(?:\w+:)?v>([^<]+)/.exec(content)?.[1];
}

/** XlsxWriter, and so pandas and polars, save 0 for each formula and ask Excel to calculate them. */
function hasOnlyZeroResults(sheet: string): boolean {
  for (const [, , , content = ""] of sheet.matchAll(CELL)) {
    if (FORMULA.test(content) && (valueIn(content) ?? "0") !== "0") return false;
  }
  return true;
}

/**
 * The library would read #N/A and a formula that was never calculated as empty cells, a duration as
 * a day in 1899, a date in ISO form in this machine's zone, and 04300 as 4300. These become text.
 * It also misses some date formats, and cuts a time that falls just short of its millisecond.
 */
function spellOut(
  sheet: string,
  formats: readonly (Format | undefined)[],
  uncalculated: boolean,
): string {
  return sheet.replace(CELL, (cell, prefix: string, tag: string, content: string) => {
    const type = /\st="(\w+)"/.exec(tag)?.[1] ?? "n";
    const value = valueIn(content);
    // Only a formula for text can have an empty result.
    const lacksResult =
      type === "str" ? !content.includes(`<${prefix}v`) : type === "n" && (!value || uncalculated);
    let meaning: ReturnType<Format>;
    if (lacksResult && FORMULA.test(content)) meaning = UNCALCULATED;
    else if (type === "e" || type === "d") meaning = value;
    else if (type === "n" && value)
      meaning = formats[Number(/\ss="(\d+)"/.exec(tag)?.[1])]?.(Number(value));
    if (meaning === undefined) return cell;
    const [as, text] = meaning instanceof Date ? ["d", meaning.toISOString()] : ["str", meaning];
    return `<${prefix}c r="${attribute(tag, "r")}" t="${as}"><${prefix}v>${text}</${prefix}v></${prefix}c>`;
  });
}
