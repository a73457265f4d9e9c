import { mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { refusal } from "@millrace/core";
import { codeOf, unwritable } from "./file-errors.ts";
import { sweepLeftovers, temporaryName } from "./leftovers.ts";

/** Has `fill` write a temporary file, and puts it at `path` only when it is whole and on disk. */
export async function writeAtomically<T>(
  path: string,
  fill: (temporary: string) => Promise<T>,
): Promise<T> {
  // A link stays a link, and a private file stays private.
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) {
    throw refusal(
      "transform/not-a-file",
      `Cannot write ${path}: it is ${existing.isDirectory() ? "a folder" : "not a regular file"}.`,
      "Give the path of a file.",
    );
  }
  const mode = existing && existing.mode & 0o777;
  const folder = dirname(target);
  const temporary = join(folder, temporaryName());
  try {
    await mkdir(folder, { recursive: true });
    await sweepLeftovers(folder);
    await writeFile(temporary, "", { flag: "wx", mode: mode === undefined ? 0o666 : 0o600 });
    const result = await fill(temporary);
    await flush(temporary, mode);
    await rename(temporary, target);
    // Not every file system can flush a folder, and the file is in place either way.
    await flush(folder).catch(() => {});
    return result;
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw isAbout(error, folder) ? unwritable(folder, error) : error;
  }
}

function isAbout(error: unknown, folder: string): boolean {
  const { path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (codeOf(error) === "ENOSPC" || syscall === "fsync") return true;
  return path !== undefined && (path.startsWith(folder) || folder.startsWith(path));
}

async function flush(path: string, mode?: number): Promise<void> {
  const handle = await open(path, "r");
  try {
    if (mode !== undefined) await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
