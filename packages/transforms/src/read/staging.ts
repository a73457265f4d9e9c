import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { MIB } from "../engine/memory.ts";
import type { Session } from "../engine/session.ts";
import { exactPath, quote } from "../engine/sql.ts";
import type { TextRow } from "../plan/relation.ts";
import type { Quoting } from "./csv-rows.ts";

const WRITE_CHARACTERS = 256 * 1024;
const USUAL_LINE_BYTES = 2 * MIB;
/** DuckDB's default is 32 MB for each thread, which is no faster. */
const BUFFER_BYTES = 4 * MIB;

interface Scan {
  readonly path: string;
  readonly names: readonly string[];
  readonly delimiter?: string;
  readonly quoting?: Quoting;
  readonly skip?: number;
  readonly gzip?: boolean;
  readonly longestLine?: number;
}

/** Every cell as text, with each of DuckDB's guesses switched off. */
export function scanCsv({
  path,
  names,
  delimiter = ",",
  quoting,
  skip = 0,
  gzip,
  longestLine,
}: Scan): string {
  const mark = quote(quoting === "none" ? "" : '"');
  const line = Math.max(USUAL_LINE_BYTES, longestLine ?? 0);
  return `read_csv(${exactPath(path)}, auto_detect = false, header = false, skip = ${skip},
    delim = ${quote(delimiter)}, quote = ${mark}, escape = ${mark}, comment = '', strict_mode = true,
    allow_quoted_nulls = false, hive_partitioning = false, parallel = ${longestLine === undefined},
    compression = '${gzip ? "gzip" : "none"}', max_line_size = ${line},
    buffer_size = ${Math.max(BUFFER_BYTES, 2 * line)},
    columns = {${names.map((name) => `${name}: 'varchar'`).join(", ")}})`;
}

export interface StagedRow {
  readonly place: string;
  readonly problem?: string | undefined;
  readonly cells: TextRow;
}

/** Hands rows made in JavaScript to DuckDB, as a query of `place`, `problem`, c0, c1, …. */
export async function stageRows(
  session: Session,
  width: number,
  rows: Iterable<StagedRow> | AsyncIterable<StagedRow>,
): Promise<string> {
  const path = await session.scratchFile();
  let longest = 0;
  async function* lines(): AsyncGenerator<string> {
    // DuckDB takes the first line end that it sees for the file's, even one inside quotes.
    let text = "staged\n";
    for await (const { place, problem, cells } of rows) {
      let line = `${field(place)},${field(problem)}`;
      for (let index = 0; index < width; index++) line += `,${field(cells[index])}`;
      longest = Math.max(longest, line.length);
      text += `${line}\n`;
      if (text.length >= WRITE_CHARACTERS) {
        yield text;
        text = "";
      }
    }
    yield text;
  }
  await pipeline(lines, createWriteStream(path), { signal: session.signal });
  const names = ["place", "problem", ...Array.from({ length: width }, (_, index) => `c${index}`)];
  // A character takes at most three bytes.
  return `select * from ${scanCsv({ path, names, skip: 1, longestLine: longest * 3 + 1 })}`;
}

function field(cell: string | null | undefined): string {
  return cell == null ? "" : `"${cell.replaceAll('"', '""')}"`;
}
