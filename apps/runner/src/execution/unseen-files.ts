import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { ErrorRecord } from "@millrace/core/engine";

/**
 * Adds to a task's error when one of its inputs names a file of this run that is not on this machine.
 * `encodedInputs` are the values that it read. The run's folder has the same name on every machine.
 */
export function blameUnseenFile(
  error: ErrorRecord,
  encodedInputs: readonly string[],
  runFolder: string,
): ErrorRecord {
  const part = `/${basename(runFolder)}/`;
  const texts = encodedInputs
    .filter((encoded) => encoded.includes(part))
    .flatMap((encoded) => [JSON.parse(encoded) as unknown].flat());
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
