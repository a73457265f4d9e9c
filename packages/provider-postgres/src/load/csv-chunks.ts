import { type Columns, type ParsedColumnType, parseColumnType } from "@millrace/core";
import { csvLine } from "../values/encode.ts";
import { type Limits, misfit } from "../values/limits.ts";
import type { LoadPlan, PlannedColumn } from "./plan.ts";
import { checkedRows, describeSource, isList, type Source, valueRefused } from "./source.ts";

/** Whole rows of CSV in which every value fits its column. */
export interface CsvChunk {
  readonly bytes: Buffer;
  readonly rowCount: number;
  /** The server counts lines, which are then no longer rows. */
  readonly hasInnerLineBreak: boolean;
}

const [NUL, LINE_FEED, RETURN, QUOTE, COMMA, DOT, BACKSLASH] = [0, 10, 13, 34, 44, 46, 92];
const TEXT_CHUNK_LENGTH = 1 << 20;

/** For each declared kind, the source kinds whose CSV form means the same in such a column. */
const READS_CSV_OF: Record<Limits["kind"], readonly Limits["kind"][]> = {
  text: ["text", "varchar", "decimal", "date"],
  varchar: ["text", "varchar", "decimal", "date"],
  decimal: ["decimal", "text", "varchar"],
  date: ["date", "text", "varchar"],
  int: ["int", "bigint"],
  bigint: ["int", "bigint"],
  float: ["float", "int"],
  boolean: ["boolean"],
  timestamp: ["timestamp"],
};

/** A field of up to this many bytes fits for certain, so it is never even decoded. */
function bytesThatFit({ limits }: PlannedColumn, offered: ParsedColumnType): number {
  switch (limits.kind) {
    case "text":
    case "varchar":
      return limits.isAsciiOnly ? 0 : limits.length;
    case "int":
    case "bigint":
      return Math.min(Math.floor((limits.bits - 1) * Math.log10(2)), limits.digitsBeforePoint);
    case "decimal":
      if (offered.kind !== "decimal" || offered.scale > limits.digitsAfterPoint) return 0;
      return offered.precision - offered.scale > limits.digitsBeforePoint
        ? limits.digitsBeforePoint
        : Infinity;
    case "date":
      return offered.kind === "date" ? Infinity : 0;
    case "timestamp":
      return limits.dropsOffset || limits.digitsAfterPoint < 6 ? 0 : Infinity;
    default:
      return Infinity;
  }
}

function fieldText(bytes: Buffer, start: number, end: number): string | null {
  if (start === end) return null;
  if (bytes[start] !== QUOTE) return bytes.toString("utf8", start, end);
  return bytes.toString("utf8", start + 1, end - 1).replaceAll('""', '"');
}

/** Before version 18 the server takes a line `\.` as the end of the data, and drops the rest. */
function withQuotedEndMarks(bytes: Buffer, marks: readonly number[]): Buffer {
  if (marks.length === 0) return bytes;
  const pieces = marks.flatMap((mark, index) => [
    Buffer.from('"\\."'),
    bytes.subarray(mark + 2, marks[index + 1]),
  ]);
  return Buffer.concat([bytes.subarray(0, marks[0]), ...pieces]);
}

/** Checks the whole rows at the start of `bytes` in one pass, and says where they end. */
function scan(
  bytes: Buffer,
  plan: LoadPlan,
  fitting: readonly number[],
  rowsBefore: number,
): CsvChunk & { end: number } {
  const endMarks: number[] = [];
  let [rowCount, rowsEnd, fieldStart, position] = [0, 0, 0, 0];
  let [isQuoted, hasNul, hasInnerLineBreak] = [false, false, false];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte > COMMA) continue;
    if (byte === QUOTE) isQuoted = !isQuoted;
    else if (byte === NUL) hasNul = true;
    else if (isQuoted) hasInnerLineBreak ||= byte === LINE_FEED || byte === RETURN;
    else if (byte === COMMA || byte === LINE_FEED) {
      const end = byte === LINE_FEED && at > 0 && bytes[at - 1] === RETURN ? at - 1 : at;
      const size = end - fieldStart;
      const column = plan.columns[position];
      if (column && (size === 0 || size > (fitting[position] as number) || hasNul)) {
        const problem = misfit(fieldText(bytes, fieldStart, end), column.limits);
        if (problem) throw valueRefused(plan, column, rowsBefore + rowCount + 1, problem);
      }
      position++;
      if (byte === LINE_FEED) {
        if (end - rowsEnd === 2 && bytes[rowsEnd] === BACKSLASH && bytes[rowsEnd + 1] === DOT) {
          endMarks.push(rowsEnd);
        }
        rowCount++;
        rowsEnd = at + 1;
        position = 0;
      }
      fieldStart = at + 1;
    }
  }
  const rows = withQuotedEndMarks(bytes.subarray(0, rowsEnd), endMarks);
  return { bytes: rows, rowCount, hasInnerLineBreak, end: rowsEnd };
}

async function* scannedChunks(
  csv: AsyncIterable<Uint8Array>,
  plan: LoadPlan,
  fitting: readonly number[],
): AsyncGenerator<CsvChunk> {
  let pending: Uint8Array[] = [];
  let [pendingSize, scannedSize, rowsBefore] = [0, 0, 0];
  function* flush(): Generator<CsvChunk> {
    const bytes = Buffer.concat(pending);
    const chunk = scan(bytes, plan, fitting, rowsBefore);
    pending = [bytes.subarray(chunk.end)];
    pendingSize = scannedSize = bytes.length - chunk.end;
    rowsBefore += chunk.rowCount;
    if (chunk.rowCount > 0) yield chunk;
  }
  for await (const piece of csv) {
    pending.push(piece);
    pendingSize += piece.length;
    // A huge row is scanned again only when it has doubled, which keeps the work linear.
    if (pendingSize >= 2 * scannedSize) yield* flush();
  }
  yield* flush();
  if (pendingSize === 0) return;
  pending.push(Uint8Array.of(LINE_FEED));
  yield* flush();
  if (pendingSize > 0) throw new Error("The source's CSV ends inside a quoted value.");
}

async function* encodedChunks(
  source: Source,
  plan: LoadPlan,
  signal: AbortSignal,
): AsyncGenerator<CsvChunk> {
  let [text, rowCount, hasInnerLineBreak] = ["", 0, false];
  for await (const rows of checkedRows(source, plan, signal)) {
    for (const [index, row] of rows.entries()) {
      const line = csvLine(row);
      text += line;
      rowCount++;
      hasInnerLineBreak ||= line.search(/[\r\n]/) < line.length - 1;
      if (text.length < TEXT_CHUNK_LENGTH && index < rows.length - 1) continue;
      yield { bytes: Buffer.from(text), rowCount, hasInnerLineBreak };
      [text, rowCount] = ["", 0];
    }
  }
}

function fittingSizes(plan: LoadPlan, offered: Columns): number[] | undefined {
  const sizes: number[] = [];
  for (const column of plan.columns) {
    const type = parseColumnType(offered[column.name] ?? "text", column.name);
    if (!READS_CSV_OF[column.type.kind].includes(type.kind)) return undefined;
    sizes.push(bytesThatFit(column, type));
  }
  return sizes;
}

/** Takes the source's own CSV where its types allow, so that no row becomes an object. */
export async function* csvChunks(
  source: Source,
  plan: LoadPlan,
  signal: AbortSignal,
): AsyncGenerator<CsvChunk> {
  if (!isList(source)) {
    const fitting = fittingSizes(plan, await describeSource(source, plan));
    const names = plan.columns.map(({ name }) => name);
    if (fitting && source.csv) {
      return yield* scannedChunks(source.csv(names, { signal }), plan, fitting);
    }
  }
  yield* encodedChunks(source, plan, signal);
}
