// What a file's top level reads is recorded once, at load, and shown to it again in every later process.
import fs from "node:fs";
import Module from "node:module";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { refusal } from "@millrace/core";
import { formatBytes } from "@millrace/core/engine";
import { isInside } from "../project/paths.ts";
import { stampOf } from "../project/stamps.ts";
import { deriveKey, unseal } from "../secrets/key.ts";
import { SNAPSHOT_LABEL } from "../secrets/snapshot-key.ts";
import type { StoredSnapshot } from "./linked-bundle.ts";
import { type Access, watchReads } from "./watch-reads.ts";

/** A file has `data`, in base64, if it was read, and `size` if it was only measured. */
type Content =
  | { readonly kind: "missing" }
  | { readonly kind: "folder"; readonly isListed?: boolean }
  | { readonly kind: "file"; readonly data?: string; readonly size?: number };

/** These are kept only where the code asked for them, so that touching a file makes no new version. */
interface Details {
  readonly isLink?: true;
  readonly mode?: number;
  readonly mtimeMs?: number;
}

export type Entry = Content & Details;

/** Entries are keyed by path from the project's folder, or by absolute path if outside it. */
export type Snapshot = Readonly<Record<string, Entry>>;

export const MAX_SNAPSHOT_BYTES = 16 * 1024 * 1024;

/** These describe the machine, and a package that picks its native build by them must see the real ones. */
const SYSTEM = /^\/(proc|sys|dev|usr|s?bin|lib\w*)(\/|$)|^\/etc\/[\w-]+[-_](release|version)$/;

/** Outside the project, these belong to packages that came with the runner. */
const MODULE = /\.([cm]?js|map)$|\/package\.json$/;

export class Recorder {
  /** Stamps are keyed by absolute path. */
  readonly stamps: Record<string, string> = {};
  readonly #home: string;
  readonly #ignored: readonly string[];
  readonly #entries = new Map<string, Entry>();
  readonly #details = new Map<string, Details>();
  readonly #written = new Set<string>();
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  /** What lies in the `ignored` folders is code, which a version covers in other ways. */
  constructor(home: string, ignored: readonly string[]) {
    this.#home = home;
    this.#ignored = ignored;
  }

  record<T>(work: () => Promise<T>): Promise<T> {
    return watchReads((path, access) => this.#note(path, access), work);
  }

  /** Throws if the files are over the limit. */
  snapshot(): Snapshot {
    if (this.#bytes > MAX_SNAPSHOT_BYTES) {
      const [path, size] = [...this.#sizes].sort(([, a], [, b]) => b - a)[0] as [string, number];
      throw refusal(
        "dag/reads-too-much",
        `The files that it reads at load take more than the limit of ${formatBytes(MAX_SNAPSHOT_BYTES)}. The largest is ${keyOf(this.#home, path)}, with ${formatBytes(size)}.`,
        "Read that file inside a task. What the top level reads is stored with each version.",
      );
    }
    // What the top level makes for itself must be looked at afresh, or it would be made twice.
    const written = [...this.#written];
    const kept = [...this.#entries].filter(
      ([path]) => !written.some((other) => isInside(path, other) && this.#isOutput(path, other)),
    );
    return Object.fromEntries(
      kept
        .map(
          ([path, entry]) =>
            [keyOf(this.#home, path), { ...entry, ...this.#details.get(path) }] as const,
        )
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  }

  #isOutput(path: string, written: string): boolean {
    return path === written || this.#entries.get(path)?.kind === "missing";
  }

  #note(path: string, access: Access): undefined {
    const isOwn = isInside(this.#home, path);
    if (
      /\/node_modules(\/|$)/.test(keyOf(this.#home, path)) ||
      (!isOwn && (SYSTEM.test(path) || MODULE.test(path)))
    )
      return;
    if (this.#ignored.some((folder) => isInside(folder, path))) return;
    if (access === "write") {
      this.#written.add(path);
      delete this.stamps[path];
    }
    if (this.#written.has(path)) return;

    const stamp = stampOf(path);
    const known = stamp === this.stamps[path] ? this.#entries.get(path) : undefined;
    const stats = statOf(path);
    if (access === "stat" || access === "probe") this.#noteDetails(path, access, stats);
    // Whether a folder exists is a fact of the machine: the top level may create it where it does not.
    // One that a listing has shown must stay, or the listing would lose it.
    if (stats?.isDirectory() && access !== "list") {
      if (this.#entries.get(path)?.kind !== "folder") this.#entries.delete(path);
      return;
    }
    this.stamps[path] = stamp;
    try {
      if (!stats) this.#entries.set(path, { kind: "missing" });
      else if (stats.isDirectory()) this.#noteFolder(path);
      else if (stats.isFile()) this.#noteFile(path, access, stats.size, known);
    } catch {
      // The caller's own access fails in the same way, here and in every later process.
    }
  }

  #noteDetails(path: string, access: Access, stats: fs.Stats | undefined): void {
    this.#details.set(path, {
      ...this.#details.get(path),
      ...(stats?.isFile() && { mode: stats.mode }),
      ...(access === "stat" && stats && { mtimeMs: stats.mtimeMs }),
      ...(access === "stat" && statOf(path, fs.lstatSync)?.isSymbolicLink() && { isLink: true }),
    });
  }

  #noteFolder(path: string): void {
    for (const listed of fs.readdirSync(path, { withFileTypes: true })) {
      const member = join(path, listed.name);
      if (listed.isSymbolicLink())
        this.#details.set(member, { ...this.#details.get(member), isLink: true });
      const kind = statOf(member)?.isDirectory() ? "folder" : "file";
      if (!this.#entries.has(member)) this.#entries.set(member, { kind });
    }
    this.#entries.set(path, { kind: "folder", isListed: true });
  }

  #noteFile(path: string, access: Access, size: number, known: Entry | undefined): void {
    if (known?.kind === "file" && known.data !== undefined) return;
    if (access !== "read") {
      this.#entries.set(path, { ...known, kind: "file", ...(access === "stat" && { size }) });
      return;
    }
    this.#bytes += size - (this.#sizes.get(path) ?? 0);
    this.#sizes.set(path, size);
    if (this.#bytes <= MAX_SNAPSHOT_BYTES)
      this.#entries.set(path, { kind: "file", data: fs.readFileSync(path, "base64") });
  }
}

/**
 * Runs `work` on a copy of the recorded files, so that every way of reading them behaves as usual.
 * The copy is private to this user, and is gone when the work ends.
 */
export async function replay<T>(
  home: string,
  { origin, files }: StoredSnapshot,
  key: string,
  scratchDir: string,
  work: () => Promise<T>,
): Promise<T> {
  const snapshot =
    typeof files === "string" ? (unseal(deriveKey(key), SNAPSHOT_LABEL, files) as Snapshot) : files;
  const root = newCopyFolder(scratchDir);
  const entries = new Map<string, Entry & { copy: string }>();
  const redirect = (path: string, access: Access): string | undefined => {
    if (access === "write") entries.delete(path);
    const entry = entries.get(path);
    const isUnknown =
      (entry?.kind === "file" && access === "read" && entry.data === undefined) ||
      (entry?.kind === "folder" && access === "list" && !entry.isListed);
    return isUnknown ? undefined : entry?.copy;
  };
  const stopResolving = resolveRecordedModules(entries);
  try {
    for (const [name, entry] of Object.entries(snapshot)) {
      const path = resolve(origin, name);
      const isThere = entry.kind !== "missing" || entry.isLink;
      const copied = { ...entry, copy: join(root, isThere ? "found" : "missing", path) };
      writeEntry(entry.isLink ? newLink(copied.copy, root) : copied.copy, entry);
      // The project may lie elsewhere here, and the code may name a file from it or by its full path.
      entries.set(resolve(home, relative(origin, path)), copied);
      if (!entries.has(path)) entries.set(path, copied);
    }
    // Writing into a folder changes its time, so the times are set last.
    for (const { copy, mtimeMs } of entries.values())
      if (mtimeMs !== undefined) fs.utimesSync(copy, mtimeMs / 1000, mtimeMs / 1000);
    return await watchReads(redirect, work);
  } finally {
    stopResolving();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

const ABANDONED_MS = 3_600_000;

/** Makes a folder for a copy, and deletes the copies of children that were killed during a load. */
function newCopyFolder(scratchDir: string): string {
  fs.mkdirSync(scratchDir, { recursive: true });
  for (const name of fs.readdirSync(scratchDir)) {
    if (Date.now() - Number.parseInt(name, 10) > ABANDONED_MS)
      fs.rmSync(join(scratchDir, name), { recursive: true, force: true });
  }
  return fs.mkdtempSync(join(scratchDir, `${Date.now()}-`));
}

/** Makes `path` a link, and returns its target, which does not exist yet. */
function newLink(path: string, root: string): string {
  const target = join(fs.mkdtempSync(join(root, "link-")), "target");
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.symlinkSync(target, path);
  return target;
}

function writeEntry(path: string, entry: Entry): void {
  if (entry.kind === "missing") return;
  fs.mkdirSync(entry.kind === "folder" ? path : dirname(path), { recursive: true });
  if (entry.kind === "folder") return;
  fs.writeFileSync(path, entry.data ?? "", "base64");
  if (entry.size !== undefined) fs.truncateSync(path, entry.size);
  if (entry.mode !== undefined) fs.chmodSync(path, entry.mode);
}

type ResolveFilename = (
  request: string,
  parent?: { filename?: string },
  ...rest: unknown[]
) => string;

/** `require` finds files without `fs`, and this machine may lack them. Returns an undo function. */
function resolveRecordedModules(entries: ReadonlyMap<string, Entry>): () => void {
  const loader = Module as unknown as { _resolveFilename: ResolveFilename };
  const original = loader._resolveFilename;
  loader._resolveFilename = function (request, parent, ...rest) {
    const isPath = isAbsolute(request) || request.startsWith(".");
    const base = resolve(dirname(parent?.filename ?? "/"), request);
    const recorded = (isPath ? [base, `${base}.js`, `${base}.json`] : []).find(
      (path) => "data" in (entries.get(path) ?? {}),
    );
    return recorded ?? original.call(this, request, parent, ...rest);
  };
  return () => void (loader._resolveFilename = original);
}

function keyOf(home: string, path: string): string {
  return isInside(home, path) ? `./${relative(home, path)}` : path;
}

function statOf(path: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
