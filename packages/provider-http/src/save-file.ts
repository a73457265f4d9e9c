import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { MillraceError } from "@millrace/core";

/** Writes beside `path` and renames, so that `path` holds either its old content or all the new. */
export async function saveFile(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = join(dirname(path), `.${randomUUID()}.partial`);
  try {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(partial, "wx");
    try {
      await writeFile(file, chunks);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    if (MillraceError.is(error)) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new MillraceError({
      code: "http/cannot-save",
      message: `The download cannot be saved as "${path}" (${code}).`,
      remedy: "Check that the path names a file in a writable folder, and that the disk has room.",
      retryable: code === "ENOSPC",
      cause: error,
    });
  }
}
