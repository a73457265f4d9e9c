import { readFile } from "node:fs/promises";
import { MillraceError, refusal } from "@millrace/core";
import { MIB } from "../engine/memory.ts";
import { reasonOf } from "../files/file-errors.ts";

const LARGEST_UNPACKED = 400 * MIB;
/** The library fills every gap up to the last row and column, so one stray cell can cost gigabytes. */
const LARGEST_AREA = 100_000_000;
const SECONDS_PER_DAY = 86_400;
const BUILT_IN_CLOCKS = ["18", "19", "20", "21", "45", "47"];
const BUILT_IN_ELAPSED = "46";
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
    const formats = cellFormats(Buffer.from(parts["xl/styles.xml"] ?? []).toString());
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
      parts[name] = Buffer.from(spellOut(sheet, formats));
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

/** Gives the text of a number whose format is part of its meaning. */
type Format = (value: number) => string | undefined;

function attribute(tag: string, name: string): string {
  return new RegExp(`\\s${name}="([^"]*)"`).exec(tag)?.[1] ?? "";
}

function cellFormats(styles: string): (Format | undefined)[] {
  const codes = new Map(
    (styles.match(/<(\w+:)?numFmt\s[^>]*>/g) ?? []).map((tag) => [
      attribute(tag, "numFmtId"),
      attribute(tag, "formatCode").replace(/\\|&quot;|;.*/g, ""),
    ]),
  );
  const used = /<(?:\w+:)?cellXfs\b.*?cellXfs>/s.exec(styles)?.[0] ?? "";
  return (used.match(/<(\w+:)?xf\b[^>]*>/g) ?? []).map((tag) => {
    const id = attribute(tag, "numFmtId");
    const code = codes.get(id) ?? "";
    if (/^0[0 -]*0$/.test(code)) return (value) => padded(value, code);
    if (id === BUILT_IN_ELAPSED || /^\[(h+|m+|s+)\]/i.test(code)) return clock;
    const isClock = BUILT_IN_CLOCKS.includes(id) || /^(\[.*\])?(h+:m+|m+:s+)[^dy]*$/i.test(code);
    return isClock ? (value) => (value < 1 ? clock(value) : undefined) : undefined;
  });
}

/** 4300 in the format 00000 is the zip code 04300. */
function padded(value: number, code: string): string | undefined {
  if (!Number.isSafeInteger(value) || value < 0) return undefined;
  const digits = String(value).split("");
  const filled = code
    .split("")
    .reduceRight((text, sign) => (sign === "0" ? (digits.pop() ?? "0") : sign) + text, "");
  return digits.join("") + filled;
}

function clock(days: number): string {
  const millis = Math.round(Math.abs(days) * SECONDS_PER_DAY * 1000);
  const rest = new Date(millis).toISOString().slice(13, -1).replace(".000", "");
  return `${days < 0 ? "-" : ""}${Math.floor(millis / 3_600_000)}${rest}`;
}

const CELL = /<((?:\w+:)?)c(\s[^>]*[^/>])>(.*?)<\/\1c>/gs;

/**
 * The library would read #N/A and a formula that was never calculated as empty cells, a duration as
 * a day in 1899, a date in ISO form in this machine's zone, and 04300 as 4300. These become text.
 */
function spellOut(sheet: string, formats: readonly (Format | undefined)[]): string {
  return sheet.replace(CELL, (cell, prefix: string, tag: string, content: string) => {
    const type = /\st="(\w+)"/.exec(tag)?.[1] ?? "n";
    const value = /<(?:\w+:)?v>([^<]+)/.exec(content)?.[1];
    let text: string | undefined;
    if (type === "e" || type === "d") text = value;
    else if (type !== "n") return cell;
    else if (value) text = formats[Number(/\ss="(\d+)"/.exec(tag)?.[1])]?.(Number(value));
    else if (content.includes(`<${prefix}f`)) text = UNCALCULATED;
    if (text === undefined) return cell;
    return `<${prefix}c r="${attribute(tag, "r")}" t="str"><${prefix}v>${text}</${prefix}v></${prefix}c>`;
  });
}
