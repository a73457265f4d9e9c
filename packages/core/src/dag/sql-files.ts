import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { refusal } from "../errors.ts";

/** Reads a .sql file from the first folder that has it. `onTry` is called before each look. */
export function readSqlFile(
  path: string,
  folders: readonly string[],
  onTry?: (file: string) => void,
): string {
  const candidates = [...new Set(folders.map((folder) => resolve(folder, path)))];
  for (const candidate of candidates) {
    onTry?.(candidate);
    if (existsSync(candidate)) return readText(candidate);
  }
  throw refusal(
    "dag/sql-file-missing",
    `The SQL file "${path}" is not at ${candidates.join(" or ")}.`,
    "Give its path from the DAG's file, from dags/ or from the project's folder.",
  );
}

function readText(file: string): string {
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
