// Node has no hook for the files that a program reads, so the functions of `fs` are wrapped for a while.
import fs from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type AnyFunction, whileWrapped, type Wrapping } from "./wrap-functions.ts";

export type Access = "read" | "list" | "stat" | "probe" | "write";

/** Hears of each access, and may return another path to use in its place. */
type OnAccess = (path: string, access: Access) => string | undefined;

/** Streams and file handles are covered too, since they begin with `open`. */
const FUNCTIONS: Record<Access, readonly string[]> = {
  read: ["readFile", "open"],
  list: ["readdir", "opendir"],
  stat: ["stat", "lstat"],
  probe: ["exists", "access"],
  write: ["writeFile", "appendFile", "mkdir", "rm", "unlink", "rename", "copyFile", "cp"],
};

/** Calls `onAccess` for each path that `work` touches. */
export function watchReads<T>(onAccess: OnAccess, work: () => Promise<T>): Promise<T> {
  // The listener uses `fs` too, and must not hear itself.
  let isReporting = false;
  const report: OnAccess = (path, access) => {
    if (isReporting) return undefined;
    isReporting = true;
    try {
      return onAccess(path, access);
    } finally {
      isReporting = false;
    }
  };

  const targets = [
    ...Object.entries(FUNCTIONS).flatMap(([access, names]) =>
      names.flatMap((name) => [
        [fs, name, access],
        [fs, `${name}Sync`, access],
        [fs.promises, name, access],
      ]),
    ),
    [process, "loadEnvFile", "read"],
  ] as [object, string, Access][];
  return whileWrapped(
    targets.map(([owner, name, access]) => [owner, name, reporting(name, access, report)]),
    work,
  );
}

function reporting(name: string, usual: Access, report: OnAccess): Wrapping[2] {
  return (call, args) => {
    const [first = name === "loadEnvFile" ? ".env" : undefined, ...rest] = args;
    const given = asPath(first);
    if (given === undefined) return call(...args);
    const access = /^open(Sync)?$/.test(name) && opensToWrite(rest[0]) ? "write" : usual;
    const destination = /^(rename|copyFile|cp)/.test(name) ? asPath(rest[0]) : undefined;
    const path = resolve(destination ?? given);
    if (access === "list" && (Object(rest[0]) as { recursive?: boolean }).recursive)
      reportSubfolders(path, report);
    const other = report(path, access);
    if (other === undefined) return call(...args);
    return callMapped(call, [other, ...rest], renaming(other, given));
  };
}

function asPath(value: unknown): string | undefined {
  if (value instanceof URL) return value.protocol === "file:" ? fileURLToPath(value) : undefined;
  return typeof value === "string" || Buffer.isBuffer(value) ? String(value) : undefined;
}

function opensToWrite(flags: unknown): boolean {
  const { O_WRONLY, O_RDWR } = fs.constants;
  if (typeof flags === "number") return (flags & (O_WRONLY | O_RDWR)) !== 0;
  return typeof flags === "string" && /[wa+]/.test(flags);
}

const { existsSync, readdirSync } = fs;

/** Like Node's own listing, this follows links. */
function reportSubfolders(folder: string, report: OnAccess): void {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = resolve(folder, entry.name);
      if (!entry.isDirectory() && !(entry.isSymbolicLink() && existsSync(`${path}/`))) continue;
      report(path, "list");
      reportSubfolders(path, report);
    }
  } catch {
    // The caller's own listing reports the error.
  }
}

type Mapper = (value: unknown) => unknown;

/** Passes a call's result or error through `map`, whether it is returned, promised or called back. */
function callMapped(call: AnyFunction, args: unknown[], map: Mapper): unknown {
  const fail = (error: unknown): never => {
    throw map(error);
  };
  const mapped = args.map((arg) =>
    typeof arg === "function" ? (...results: unknown[]) => arg(...results.map(map)) : arg,
  );
  try {
    const result = call(...mapped);
    return result instanceof Promise ? result.then(map, fail) : map(result);
  } catch (error) {
    return fail(error);
  }
}

/** Makes errors and listings name the path that was asked for, and not the one that was used. */
function renaming(used: string, asked: string): Mapper {
  const rename = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(rename);
    if (value instanceof fs.Dir) renameEntries(value, rename);
    if (value instanceof Error || value instanceof fs.Dirent || value instanceof fs.Dir)
      for (const key of ["parentPath", "path", "message", "stack"]) {
        // Reading a Dirent's `path` prints a warning in later versions of Node.
        const text: unknown = Reflect.get(
          value,
          key === "path" && "parentPath" in value ? "parentPath" : key,
        );
        if (typeof text === "string")
          Object.defineProperty(value, key, {
            value: text.replace(used, () => asked),
            writable: true,
          });
      }
    return value;
  };
  return rename;
}

function renameEntries(dir: fs.Dir, rename: Mapper): void {
  const iterate = dir[Symbol.asyncIterator].bind(dir);
  for (const name of ["read", "readSync"] as const) {
    const read = (dir[name] as AnyFunction).bind(dir);
    Reflect.set(dir, name, (...args: unknown[]) => callMapped(read, args, rename));
  }
  Reflect.set(dir, Symbol.asyncIterator, async function* () {
    for await (const entry of iterate()) yield rename(entry);
  });
}
