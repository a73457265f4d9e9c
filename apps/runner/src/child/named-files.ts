// The files that a text names, where that text went to a program or to native code.
import { createReadStream } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { statOf } from "../project/stamps.ts";

const QUOTED = /'([^'\n]+)'|"([^"\n]+)"/g;

/** A lone `*` is SQL's, so a pattern must have a folder or an extension. */
const PATTERN = /^(?=.*\*)(?=.*[./])\S+$/;

const MAX_NAME_LENGTH = 4096;

/** Lists what may be a path or a pattern: the whole text, and its parts in quotes. */
export function namesIn(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED)].map(([, single, double]) => single ?? double ?? "");
  return [text, ...quoted].filter((name) => name.length < MAX_NAME_LENGTH);
}

export function isPattern(name: string): boolean {
  return PATTERN.test(name);
}

/** Lists the files that a name stands for. SQLite keeps its latest rows in a second one. */
export function filesNamed(name: string): string[] {
  if (isPattern(name)) {
    // Every child would take milliseconds longer to start if this were part of its script.
    const { globSync } = createRequire(import.meta.url)(
      "tinyglobby",
    ) as typeof import("tinyglobby");
    return globSync(name, { absolute: true, expandDirectories: false }).sort();
  }
  const path = resolve(name);
  if (!statOf(path)?.isFile()) return [];
  return statOf(`${path}-wal`)?.size ? [path, `${path}-wal`] : [path];
}

export async function hashOfNamed(name: string): Promise<string> {
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  for (const path of filesNamed(name))
    for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest("hex").slice(0, 32);
}
