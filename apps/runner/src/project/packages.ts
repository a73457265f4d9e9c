// A version records the packages that it was loaded with, so that no try runs it on other ones.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, normalize, sep } from "node:path";
import { type PackageJson, readPackageJson } from "./package-json.ts";
import { stampOf } from "./stamps.ts";

/** Each name leads to a place in `PackagePins.packages`. */
type Edges = Readonly<Record<string, number>>;

interface Pin {
  readonly version: string;
  /** `hash` covers these files, and so tells two builds of one version apart. */
  readonly files: readonly string[];
  readonly hash: string;
  readonly dependencies: Edges;
}

/** The packages that a DAG file imports, with all that they depend on. */
export interface PackagePins {
  readonly imported: Edges;
  readonly packages: readonly Pin[];
}

interface Installed {
  readonly folder: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly dependencies: Record<string, number>;
}

export interface PackageTree {
  readonly imported: Edges;
  readonly packages: readonly Installed[];
  /** Stamps are keyed by absolute path. One of them changes whenever the tree does. */
  readonly stamps: ReadonlyMap<string, string>;
  /** Names a package that an installer is still writing. */
  readonly unfinished: string | undefined;
}

const MAX_FILES = 500;
/** For this long after a package was written, a gap in it is taken for an install under way. */
const INSTALL_MS = 60_000;

/** Follows the dependencies of these packages as Node would. It reads no code. */
export function readPackageTree(
  home: string,
  names: readonly string[],
  runner: { readonly folder: string; readonly core: string },
): PackageTree {
  const stamps = new Map<string, string>();
  const places = new Map<string, number>();
  const packages: Installed[] = [];
  let unfinished: string | undefined;

  /** Returns the package's place, null for one that is left out, and undefined for a missing one. */
  const visit = (from: string, name: string): number | null | undefined => {
    const folder = locate(from, name, stamps);
    if (folder === undefined) return undefined;
    // Core is upgraded with the runner, and a newer one runs what an older one stored.
    if (folder === runner.core) return null;
    if (places.has(folder)) return places.get(folder);
    const json = readIfWhole(folder);
    if (!json) unfinished ??= name;
    // Another machine has another build of a native package, and its parent names the version.
    if (!json || json.os || json.cpu) return null;

    const files = filesToHash(folder, json);
    for (const file of files) stamps.set(join(folder, file), stampOf(join(folder, file)));
    const installed: Installed = { folder, version: json.version ?? "", files, dependencies: {} };
    places.set(folder, packages.push(installed) - 1);
    let hasGap = false;
    const needs = { ...json.dependencies, ...json.optionalDependencies, ...json.peerDependencies };
    for (const needed of Object.keys(needs).sort()) {
      const place = visit(folder, needed);
      if (typeof place === "number") installed.dependencies[needed] = place;
      hasGap ||=
        place === undefined &&
        json.dependencies?.[needed] !== undefined &&
        json.optionalDependencies?.[needed] === undefined;
    }
    const changedAt = Number.parseFloat(stampOf(join(folder, "package.json")));
    if (Date.now() - changedAt < INSTALL_MS && (hasGap || hasRetiredCopy(folder, stamps)))
      unfinished ??= name;
    return places.get(folder);
  };

  /** The runner names the exact versions of all that it brings along, so a version tells them apart. */
  const visitBrought = (name: string): number | undefined => {
    const folder = locate(runner.folder, name, stamps);
    const json = folder === undefined || folder === runner.core ? undefined : readIfWhole(folder);
    if (folder === undefined || !json) return undefined;
    return packages.push({ folder, version: json.version ?? "", files: [], dependencies: {} }) - 1;
  };

  const imported: Record<string, number> = {};
  for (const name of names) {
    const own = visit(home, name);
    const place = own === undefined ? visitBrought(name) : own;
    if (typeof place === "number") imported[name] = place;
  }
  return { imported, packages, stamps, unfinished };
}

export function pinPackages({ imported, packages }: PackageTree): PackagePins {
  return {
    imported,
    packages: packages.map(({ folder, ...pin }) => ({
      ...pin,
      hash: hashFiles(folder, pin.files) ?? "",
    })),
  };
}

export interface PackageChange {
  readonly name: string;
  readonly pinned: string;
  /** This is null if the package is missing or incomplete. */
  readonly installed: string | null;
}

/** Lists how the installed packages differ from the pins. `stamps` gets each file that it relied on. */
export function findPackageChanges(
  { home, runner }: { readonly home: string; readonly runner: string },
  { imported, packages }: PackagePins,
  stamps: Map<string, string>,
): PackageChange[] {
  const changes: PackageChange[] = [];
  const seen = new Set<string>();
  const compare = (from: string, edges: Edges): void => {
    for (const [name, place] of Object.entries(edges)) {
      const pin = packages[place] as Pin;
      const folder =
        locate(from, name, stamps) ??
        (edges === imported ? locate(runner, name, stamps) : undefined);
      if (seen.has(`${place} ${folder}`)) continue;
      seen.add(`${place} ${folder}`);
      const json = folder === undefined ? undefined : readIfWhole(folder);
      if (folder === undefined || !json) {
        changes.push({ name, pinned: pin.version, installed: null });
        continue;
      }
      for (const file of pin.files) stamps.set(join(folder, file), stampOf(join(folder, file)));
      const [version, hash] = [json.version ?? "", hashFiles(folder, pin.files)];
      const isIncomplete = version === pin.version && hash === undefined;
      if (version !== pin.version || hash !== pin.hash)
        changes.push({ name, pinned: pin.version, installed: isIncomplete ? null : version });
      compare(folder, pin.dependencies);
    }
  };
  compare(home, imported);
  return changes;
}

/** Stamps every place that it looks in, since a package installed there later would win. */
function locate(from: string, name: string, stamps: Map<string, string>): string | undefined {
  if (basename(from) !== "node_modules") {
    const file = join(from, "node_modules", name, "package.json");
    if (!stamps.has(file)) stamps.set(file, stampOf(file));
    try {
      if (stamps.get(file) !== "missing") return realpathSync(dirname(file));
    } catch {
      // An installer has just moved it.
    }
  }
  return dirname(from) === from ? undefined : locate(dirname(from), name, stamps);
}

function readIfWhole(folder: string): PackageJson | undefined {
  try {
    return readPackageJson(folder);
  } catch {
    return undefined;
  }
}

/** npm keeps the old copy beside the new one, under a hidden name, until the whole install is done. */
function hasRetiredCopy(folder: string, stamps: Map<string, string>): boolean {
  const parent = dirname(folder);
  const retired = readdirSync(parent).find(
    (entry) => entry.startsWith(`.${basename(folder)}-`) && /-[\w]{8}$/.test(entry),
  );
  if (retired) stamps.set(join(parent, retired), stampOf(join(parent, retired)));
  return retired !== undefined;
}

const CODE = /\.[cm]?[jt]s$/;

/** An installed package is replaced whole, so its entry points will do. A linked one is edited in place. */
function filesToHash(folder: string, { main, exports }: PackageJson): string[] {
  if (!folder.split(sep).includes("node_modules"))
    return codeFilesIn(folder, "").slice(0, MAX_FILES);
  const root = (Object(exports) as Record<string, unknown>)["."] ?? exports;
  const entries = [...textsIn(root).slice(0, 8), ...textsIn(main), "index.js"].map(normalize);
  return [...new Set(entries)].filter((file) => isCode(file) && existsSync(join(folder, file)));
}

function isCode(file: string): boolean {
  return CODE.test(file) && !/\.(d|test|spec)\.[cm]?[jt]s$/.test(file);
}

function textsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(Object(value)).flatMap(textsIn);
}

function codeFilesIn(folder: string, part: string): string[] {
  return readdirSync(join(folder, part), { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$|tests?$|__tests__$)/.test(name))
    .flatMap((entry) => {
      const path = join(part, entry.name);
      if (entry.isDirectory()) return codeFilesIn(folder, path);
      return entry.isFile() && isCode(path) ? path : [];
    })
    .sort();
}

function hashFiles(folder: string, files: readonly string[]): string | undefined {
  // Every child imports this file, and most would spend milliseconds loading crypto for nothing.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  try {
    for (const file of files) hash.update(readFileSync(join(folder, file)));
  } catch {
    return undefined;
  }
  return hash.digest("hex").slice(0, 16);
}
