import { randomUUID } from "node:crypto";
import { mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { MillraceError } from "./errors.ts";

/**
 * Saves a stream so that `path` holds either its old content or all of the new. Missing folders are
 * made, a link stays a link, and a file that is replaced keeps its permissions. An error of
 * `chunks` is thrown as it is.
 *
 * @example await saveFile(ctx.file("report.csv"), Readable.from([Buffer.from("a,b\n")]));
 */
export async function saveFile(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const unwritable = (error: unknown): never => {
    const { code } = error as NodeJS.ErrnoException;
    throw new MillraceError({
      code: "file/cannot-save",
      message: `The file "${path}" cannot be saved (${code}).`,
      remedy: "Check that the path names a file in a writable folder, and that the disk has room.",
      retryable: code === "ENOSPC",
      cause: error,
    });
  };
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) unwritable({ code: "not a regular file" });

  const partial = join(dirname(target), `.${randomUUID()}.partial`);
  await mkdir(dirname(target), { recursive: true }).catch(unwritable);
  const file = await open(partial, "wx", existing ? 0o600 : 0o666).catch(unwritable);
  try {
    for await (const chunk of chunks) await writeFile(file, chunk).catch(unwritable);
    if (existing) await file.chmod(existing.mode & 0o777).catch(unwritable);
    await file.sync().catch(unwritable);
    await file.close().catch(unwritable);
    await rename(partial, target).catch(unwritable);
  } catch (error) {
    await Promise.allSettled([file.close(), rm(partial, { force: true })]);
    throw error;
  }
}
