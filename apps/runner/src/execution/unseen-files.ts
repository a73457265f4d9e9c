import { existsSync } from "node:fs";
import { basename } from "node:path";
import { type ErrorRecord, parseJson } from "@millrace/core/engine";

function partOf(runFolder: string): string {
  return `/${basename(runFolder)}/`;
}

/** Only inputs that name a file of the run need to be kept for `blameUnseenFile`. */
export function namesRunFile(encoded: string, runFolder: string): boolean {
  return encoded.includes(partOf(runFolder));
}

/**
 * Adds to a task's error when one of its inputs names a file of this run that is not on this machine.
 * `encodedInputs` are the values that it read. The run's folder has the same name on every machine.
 */
export function blameUnseenFile(
  error: ErrorRecord,
  encodedInputs: Iterable<string>,
  runFolder: string,
): ErrorRecord {
  const part = partOf(runFolder);
  const texts = [...encodedInputs].flatMap((encoded) => [parseJson(encoded)].flat());
  const unseen = texts.find(
    (text): text is string =>
      typeof text === "string" && text.startsWith("/") && text.includes(part) && !existsSync(text),
  );
  if (unseen === undefined) return error;
  return {
    ...error,
    message: `${error.message}\nThis machine cannot see ${unseen}, a file of an earlier task. Workers share such files only through MILLRACE_FILES_DIR.`,
    remedy:
      "Point MILLRACE_FILES_DIR at a shared folder that has the same path on every worker. If the file was deleted, clear the task that wrote it.",
  };
}
