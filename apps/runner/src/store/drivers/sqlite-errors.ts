import { MillraceError } from "@millrace/core";
import { unavailable } from "@millrace/core/engine";
import { isStall, stall } from "./stalls.ts";

// The SQLite library gives an error's message but not its result code.
export function explainSqlite(path: string, cause: unknown): MillraceError | undefined {
  if (MillraceError.is(cause)) return isStall(cause) ? cause : undefined;
  const text = String(cause);

  if (/database (table )?is locked/.test(text)) {
    return stall(
      "store/locked",
      `The database ${path} is locked by another program.`,
      "End that program's transaction, or close it.",
      cause,
    );
  }
  if (/disk is full|disk I\/O error/.test(text)) {
    return stall(
      "store/disk-full",
      `The database ${path} cannot be written: its disk is full or failing.`,
      "Free some space on that disk, or delete old runs: millrace db clean --older-than 30d",
      cause,
    );
  }
  if (/readonly database|unable to open database/.test(text)) {
    return stall(
      "store/unwritable",
      `The database ${path} cannot be opened for writing.`,
      "Let this user write to the file and to its folder.",
      cause,
    );
  }
  if (/not a database|image is malformed/.test(text)) {
    return unavailable(
      "store/damaged",
      `The file ${path} is not an intact database.`,
      "Restore it from a backup, or move it away to start afresh.",
      cause,
    );
  }
  return undefined;
}
