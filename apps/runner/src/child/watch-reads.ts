// Node has no hook for the files that a program reads, so the functions of `fs` are wrapped for a while.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export type Access = "read" | "list" | "stat" | "probe" | "write";

/** Hears of each access, and may return another path to use in its place. */
export type OnAccess = (path: string, access: Access) => string | undefined;

/** Streams and file handles are covered too, since they begin with `open`. */
const FUNCTIONS: Record<Access, readonly string[]> = {
  read: ["readFile", "open"],
  list: ["readdir", "opendir"],
  stat: ["stat", "lstat"],
  probe: ["exists", "access"],
  write: ["writeFile", "appendFile", "mkdir", "rm", "unlink", "rename", "copyFile", "cp"],
};

type AnyFunction = (...args: unknown[]) => unknown;

/** Calls `onAccess` for each path that `work` touches. */
export async function watchReads<T>(onAccess: OnAccess, work: () => Promise<T>): Promise<T> {
  // A package may keep a wrapper for good, so it must do nothing once the work is done.
  let isOn = true;
  const report: OnAccess = (path, access) => {
    if (!isOn) return undefined;
    isOn = false;
    try {
      return onAccess(path, access);
    } finally {
      isOn = true;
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
  const wrapped = targets.flatMap(([owner, name, access]) => {
    const original = Reflect.get(owner, name) as AnyFunction | undefined;
    return original ? { owner, name, original, wrapper: wrap(original, name, access, report) } : [];
  });
  for (const { owner, name, wrapper } of wrapped) Reflect.set(owner, name, wrapper);
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    isOn = false;
    for (const { owner, name, original, wrapper } of wrapped)
      if (Reflect.get(owner, name) === wrapper) Reflect.set(owner, name, original);
    syncBuiltinESMExports();
  }
}

function wrap(original: AnyFunction, name: string, usual: Access, report: OnAccess): AnyFunction {
  return new Proxy(original, {
    apply(target, self, args: unknown[]) {
      const [first = name === "loadEnvFile" ? ".env" : undefined, ...rest] = args;
      const given = asPath(first);
      if (given === undefined) return Reflect.apply(target, self, args);
      const access = /^open(Sync)?$/.test(name) && opensToWrite(rest[0]) ? "write" : usual;
      const destination = /^(rename|copyFile|cp)/.test(name) ? asPath(rest[0]) : undefined;
      const path = resolve(destination ?? given);
      if (access === "list" && (Object(rest[0]) as { recursive?: boolean }).recursive)
        reportSubfolders(path, report);
      const other = report(path, access);
      if (other === undefined) return Reflect.apply(target, self, args);

      const restore = <T>(listing: T): T =>
        access === "list" ? withParent(listing, other, given) : listing;
      const callback = rest.at(-1);
      if (access === "list" && typeof callback === "function")
        rest[rest.length - 1] = (error: unknown, found: unknown) => callback(error, restore(found));
      const result = Reflect.apply(target, self, [other, ...rest]);
      return result instanceof Promise ? result.then(restore) : restore(result);
    },
  });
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

const { readdirSync } = fs;

function reportSubfolders(folder: string, report: OnAccess): void {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (!entry.isDirectory()) continue;
      report(resolve(folder, entry.name), "list");
      reportSubfolders(resolve(folder, entry.name), report);
    }
  } catch {
    // The caller's own listing reports the error.
  }
}

/** Makes the entries of a listing name the folder that was asked for. */
function withParent<T>(listing: T, listed: string, asked: string): T {
  for (const entry of Array.isArray(listing) ? listing : []) {
    if (!(entry instanceof fs.Dirent)) continue;
    const value = asked + entry.parentPath.slice(listed.length);
    Object.defineProperties(entry, { parentPath: { value }, path: { value } });
  }
  return listing;
}
