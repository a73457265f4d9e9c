import { accessSync, constants, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "./project.ts";
import { syncToDisk } from "./sync-to-disk.ts";

/** Only its owner may look inside, since it holds the key, the results and the logs. */
export function prepareStateDir({ stateDir }: Project): void {
  try {
    const isNew = mkdirSync(stateDir, { recursive: true, mode: 0o700 }) !== undefined;
    accessSync(stateDir, constants.W_OK);
    if (!isNew) return;
    writeFileSync(join(stateDir, ".gitignore"), "*\n");
    syncToDisk(dirname(stateDir));
  } catch (cause) {
    throw unwritable(stateDir, cause);
  }
}

export function unwritable(folder: string, cause: unknown): Error {
  return refusal(
    "project/unwritable",
    `Millrace cannot write to the folder ${folder} (${(cause as NodeJS.ErrnoException).code}).`,
    "Make it a folder that this user may write to, on a disk with free space.",
    cause,
  );
}
