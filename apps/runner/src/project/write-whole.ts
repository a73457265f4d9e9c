import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { unwritable } from "./state-dir.ts";

/** The file appears complete or not at all, for its owner alone. With `keep`, one that exists stays. */
export function writeWhole(path: string, text: string | Buffer, { keep = false } = {}): void {
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(partial, text, { mode: 0o600, flush: true });
      (keep ? linkSync : renameSync)(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code !== "EEXIST" || syscall !== "link") throw unwritable(dirname(path), cause);
  }
}
