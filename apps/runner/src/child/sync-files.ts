import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { MillraceError } from "@millrace/core";
import { type AttemptRequest, tryFolder } from "@millrace/core/engine";

/** Puts a try's files on the disk before it counts as done, so that no result outlives its file. */
export async function syncTryFiles(request: AttemptRequest): Promise<void> {
  const folder = tryFolder(request);
  if (!existsSync(folder)) return;
  const { syncTreeToDisk } = await import("../project/sync-to-disk.ts");
  // The folders of the task, the run and the DAG may be new too, as may the one that holds all files.
  const top = dirname(join(request.run.filesDir, "../.."));
  await syncTreeToDisk(folder, top).catch((cause: unknown) => {
    throw new MillraceError({
      code: "task/files-not-synced",
      message: `The task's files could not be written to the disk: ${(cause as Error).message}.`,
      remedy: "Check that the disk of MILLRACE_FILES_DIR is sound and has room.",
      retryable: true,
      cause,
    });
  });
}
