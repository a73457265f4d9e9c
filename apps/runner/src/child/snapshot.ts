// What a file's top level reads is recorded once, at load. `replay.ts` shows it again in every later process.
import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { refusal } from "@millrace/core";
import { formatBytes } from "@millrace/core/engine";
import { isInside } from "../project/paths.ts";
import { isUnchanged, stampOf, statOf } from "../project/stamps.ts";
import { filesNamed, hashOfNamed, isPattern, namesIn } from "./named-files.ts";
import { type Answers, recordCommands } from "./watch-commands.ts";
import { refuseMessages } from "./watch-messages.ts";
import { watchNativeCalls } from "./watch-native.ts";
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

/** These inputs bypass `fs`, so no stamp shows their every change. */
export type IndirectEntry =
  | { readonly kind: "command"; readonly data: readonly string[] }
  /** Native code was given this file or pattern. No copy can stand in, since it may write there. */
  | { readonly kind: "native"; readonly hash: string };

/** A key is a path from the project's folder, an absolute path outside it, or a command line. */
export type Snapshot = Readonly<Record<string, Entry | IndirectEntry>>;

export function isIndirect(entry: Entry | IndirectEntry): entry is IndirectEntry {
  return entry.kind === "command" || entry.kind === "native";
}

export const NATIVE_KEY = "native ";

type Keyed = [string, Snapshot[string]];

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
  readonly #answers: Answers = {};
  /** Maps each name that native code was given to the stamps that its files had then. */
  readonly #handed = new Map<string, Map<string, string>>();
  #bytes = 0;
  /** The recorder is using `fs` itself. */
  #isLooking = false;

  /** What lies in the `ignored` folders is code, which a version covers in other ways. */
  constructor(home: string, ignored: readonly string[]) {
    this.#home = home;
    this.#ignored = ignored;
  }

  record<T>(work: () => Promise<T>): Promise<T> {
    const withReads = () =>
      watchReads(
        (path, access) => this.#note(path, access),
        () => refuseMessages(work),
      );
    const withCommands = () => recordCommands(this.#answers, withReads);
    return watchNativeCalls((text) => this.#noteHanded(text), withCommands);
  }

  /** Throws if the files are over the limit. */
  async snapshot(): Promise<Snapshot> {
    const indirect = [...this.#commandEntries(), ...(await this.#nativeEntries())];
    if (this.#bytes > MAX_SNAPSHOT_BYTES) {
      const [name, size] = [...this.#sizes].sort(([, a], [, b]) => b - a)[0] as [string, number];
      throw refusal(
        "dag/reads-too-much",
        `The files that it reads at load take more than the limit of ${formatBytes(MAX_SNAPSHOT_BYTES)}. The largest is ${name}, with ${formatBytes(size)}.`,
        "Read that file inside a task. What the top level reads is stored with each version.",
      );
    }
    // What the top level makes for itself must be looked at afresh, or it would be made twice.
    const written = [...this.#written];
    const kept = [...this.#entries].filter(
      ([path]) => !written.some((other) => isInside(path, other) && this.#isOutput(path, other)),
    );
    const files = kept.map(
      ([path, entry]): Keyed => [keyOf(this.#home, path), { ...entry, ...this.#details.get(path) }],
    );
    return Object.fromEntries([...files, ...indirect].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  #commandEntries(): Keyed[] {
    return Object.entries(this.#answers).map(([line, data]) => {
      // An edit of a file that the command names is then seen at once.
      const names = [...namesIn(line), ...line.split(/[\s<=;|&()]+/)];
      for (const path of names.flatMap(filesNamed))
        if (this.#isInput(path) && isInside(this.#home, path)) this.stamps[path] ??= stampOf(path);
      const bytes = data.reduce((sum, answer) => sum + Buffer.byteLength(answer, "base64"), 0);
      this.#count(line, bytes);
      return [line, { kind: "command", data }];
    });
  }

  #noteHanded(text: string): void {
    this.#isLooking = true;
    for (const name of namesIn(text)) {
      if (this.#handed.has(name)) continue;
      const paths = filesNamed(name).filter((path) => this.#isInput(path));
      if (paths.length > 0)
        this.#handed.set(name, new Map(paths.map((path) => [path, stampOf(path)])));
    }
    this.#isLooking = false;
  }

  async #nativeEntries(): Promise<Keyed[]> {
    const entries: Keyed[] = [];
    for (const [name, stamps] of this.#handed) {
      const hash = await hashOfNamed(name);
      // A file that changed during the load is the top level's own output.
      if (!isUnchanged(stamps)) continue;
      for (const [path, stamp] of stamps) {
        this.stamps[path] = stamp;
        if (isPattern(name)) this.stamps[dirname(path)] = stampOf(dirname(path));
      }
      entries.push([NATIVE_KEY + keyOf(this.#home, resolve(name)), { kind: "native", hash }]);
    }
    return entries;
  }

  #count(name: string, bytes: number): void {
    this.#bytes += bytes - (this.#sizes.get(name) ?? 0);
    this.#sizes.set(name, bytes);
  }

  #isOutput(path: string, written: string): boolean {
    return path === written || this.#entries.get(path)?.kind === "missing";
  }

  #isInput(path: string): boolean {
    const isOwn = isInside(this.#home, path);
    return (
      !/\/node_modules(\/|$)/.test(keyOf(this.#home, path)) &&
      (isOwn || !(SYSTEM.test(path) || MODULE.test(path))) &&
      !this.#ignored.some((folder) => isInside(folder, path))
    );
  }

  #note(path: string, access: Access): undefined {
    if (this.#isLooking || !this.#isInput(path)) return;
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
    this.#count(keyOf(this.#home, path), size);
    if (this.#bytes <= MAX_SNAPSHOT_BYTES)
      this.#entries.set(path, { kind: "file", data: fs.readFileSync(path, "base64") });
  }
}

function keyOf(home: string, path: string): string {
  return isInside(home, path) ? `./${relative(home, path)}` : path;
}
