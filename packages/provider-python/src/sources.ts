// A DAG's version holds what its top level reads, so reading a .py file here makes it part of the version.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { refusal } from "@millrace/core";
import { importsIn } from "./imports.ts";
import type { PythonOptions } from "./python.ts";

/** A .py file with its local imports. All paths are absolute. */
export interface Sources {
  readonly file: string;
  /** The name under which Python imports the file. */
  readonly module: string;
  /** The folders from which its absolute imports start. */
  readonly roots: readonly string[];
  /** These modules are imported before a try is forked. */
  readonly preload: readonly string[];
  readonly files: ReadonlyMap<string, Buffer>;
  readonly hash: string;
}

export function projectFolder(): string {
  return resolve(process.env.MILLRACE_HOME ?? ".");
}

/** The folder of the file that called `callee`. */
export function callerFolder(callee: (options: never) => unknown): string | undefined {
  const trace: { stack?: string } = {};
  Error.captureStackTrace(trace, callee);
  const [, path] =
    /^\s+at (?:async )?(?:[^/]*? \()?((?:file:\/\/)?\/.*):\d+:\d+\)?$/m.exec(String(trace.stack)) ??
    [];
  return path && dirname(path.startsWith("file:") ? fileURLToPath(path) : path);
}

export function readSources(
  { file: given, include = [], preload = [] }: Pick<PythonOptions, "file" | "include" | "preload">,
  caller: string | undefined,
): Sources {
  const home = projectFolder();
  const bases = [...new Set([caller ?? home, join(home, "dags"), home])];
  const file = locate(given, bases, existsSync);

  let top = dirname(file);
  while (top !== home && top !== dirname(top) && existsSync(join(top, "__init__.py")))
    top = dirname(top);
  const roots = [...new Set([top, join(home, "dags"), home])];
  const stem = relative(top, file).slice(0, -".py".length);
  const module = stem.replaceAll(".", "_").replaceAll("/", ".");

  const files = new Map<string, Buffer>();
  const probed = new Set<string>();
  const add = (path: string): void => {
    if (probed.has(path)) return;
    probed.add(path);
    if (!existsSync(path)) return;
    const source = readFileSync(path);
    files.set(path, source);
    for (const { level, parts } of importsIn(source.toString())) {
      const from = level === 0 ? roots : [resolve(path, ...Array<string>(level).fill(".."))];
      for (const folder of from) addModule(folder, parts);
    }
  };
  const addModule = (folder: string, [name, ...rest]: readonly string[]): void => {
    if (name === undefined) return;
    // A package's `__all__` may name any of its modules.
    if (name === "*") return files.has(join(folder, "__init__.py")) ? addFolder(folder) : undefined;
    add(join(folder, `${name}.py`));
    add(join(folder, name, "__init__.py"));
    addModule(join(folder, name), rest);
  };
  const addFolder = (folder: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.endsWith(".py")) add(join(folder, entry.name));
      else if (entry.isDirectory() && !SKIPPED.test(entry.name))
        addFolder(join(folder, entry.name));
    }
  };

  add(file);
  addModule(top, stem.split("/"));
  for (const name of preload) for (const root of roots) addModule(root, name.split("."));
  for (const extra of include) {
    const isFile = extra.endsWith(".py");
    const path = locate(extra, bases, isFile ? existsSync : canList);
    if (isFile) add(path);
    else addFolder(path);
    // Python needs the packages on the way to it.
    for (let above = dirname(path); above.startsWith(`${home}/`); above = dirname(above))
      add(join(above, "__init__.py"));
  }

  const hash = createHash("sha256");
  for (const [path, source] of files) hash.update(`${path}\0${source.length}\0`).update(source);
  return { file, module, roots, preload, files, hash: hash.digest("hex").slice(0, 32) };
}

const SKIPPED = /^(\..*|__pycache__|node_modules|site-packages)$/;

/** A version records a folder only if it was listed. */
function canList(folder: string): boolean {
  try {
    return readdirSync(folder).length >= 0;
  } catch {
    return false;
  }
}

function locate(
  given: string,
  bases: readonly string[],
  isThere: (path: string) => boolean,
): string {
  const candidates = [...new Set(bases.map((base) => resolve(base, given)))];
  const found = candidates.find((path) => isThere(path));
  if (found) return found;
  throw refusal(
    "python/file-missing",
    `${basename(given)} is not at ${candidates.join(" or ")}.`,
    "Give the path of a .py file or a folder, from the DAG's file, from dags/ or from the project's folder.",
  );
}
