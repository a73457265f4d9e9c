import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { refusal } from "../errors.ts";
import { formatBytes } from "../limits.ts";

const MAX_BYTES = 16 * 1024 * 1024;

/** Reads a .sql file from the first folder that has it. `onLookup` gets each path that is tried. */
export function readSqlFile(
  path: string,
  folders: readonly string[],
  onLookup?: (file: string) => void,
): string {
  const candidates = [...new Set(folders.map((folder) => resolve(folder, path)))];
  for (const candidate of candidates) {
    onLookup?.(candidate);
    if (existsSync(candidate)) return readText(candidate);
  }
  throw refusal(
    "dag/sql-file-missing",
    `The SQL file "${path}" is not at ${candidates.join(" or ")}.`,
    "Give its path from the DAG's file, from dags/ or from the project's folder.",
  );
}

function readText(file: string): string {
  // The runner reads this for a task, and must neither block on a pipe nor load a huge dump.
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) {
    throw refusal(
      "dag/sql-file-unreadable",
      `The SQL file ${file} is not a plain file of at most ${formatBytes(MAX_BYTES)}.`,
      "Name a file of SQL text, and load large data from a table file.",
    );
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    throw refusal(
      "dag/sql-file-unreadable",
      `The SQL file ${file} cannot be read as UTF-8 text (${(cause as NodeJS.ErrnoException).code}).`,
      "Save it as UTF-8, and let Millrace's user read it.",
      cause,
    );
  }
}
