import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Sources } from "./sources.ts";

let temporary: string | undefined;

/** A runner names its cache. Without one, as in a test, copies last as long as this process. */
function cacheFolder(): string {
  if (process.env.MILLRACE_CODE_CACHE) return join(process.env.MILLRACE_CODE_CACHE, "python");
  if (temporary) return temporary;
  const folder = mkdtempSync(join(tmpdir(), "millrace-python-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return (temporary = folder);
}

/** Writes the files where Python can import them, each under its full path, and gives the folder. */
export function copyOf({ files, hash }: Sources): string {
  const folder = join(cacheFolder(), hash);
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const unfinished = mkdtempSync(`${folder}-`);
  try {
    for (const [path, source] of files) {
      mkdirSync(dirname(join(unfinished, path)), { recursive: true });
      writeFileSync(join(unfinished, path), source, { flush: true });
    }
    renameSync(unfinished, folder);
  } catch (error) {
    rmSync(unfinished, { recursive: true, force: true });
    // Another process may have made the same copy meanwhile.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
