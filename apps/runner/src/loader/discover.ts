import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { type MillraceError, refusal } from "@millrace/core";
import { realPathOf } from "../project/paths.ts";
import type { Project } from "../project/project.ts";
import {
  findRuntimes,
  type InstalledRuntimes,
  nodeRuntime,
  type Runtime,
} from "../project/runtimes.ts";
import type { FileState } from "../store/queries/dag-files.ts";

const NOT_A_DAG_FILE = /\.(d|test|spec)\.m?[jt]s$/;
const IGNORED_NAME = /^(\.|#|node_modules$|__tests__$)/;

/** Tells which runtime a file belongs to. It reads the installed packages only for a file that is not Node's. */
export class RuntimeFinder {
  readonly #project: Project;
  #installed: InstalledRuntimes | undefined;
  #isFresh = false;

  constructor(project: Project) {
    this.#project = project;
  }

  runtimeOf(path: string): Runtime | undefined {
    const takes = ({ extensions }: Runtime): boolean =>
      extensions.some((end) => path.endsWith(end));
    return takes(nodeRuntime) ? nodeRuntime : this.#read()?.runtimes.find(takes);
  }

  /** The declarations that cannot be used, by the path of their package.json from the project's folder. */
  get refused(): Map<string, MillraceError> {
    return new Map(
      this.#installed?.refused.map(({ folder, error }) => [
        relative(this.#project.home, join(folder, "package.json")),
        error,
      ]),
    );
  }

  /** Makes the next look-up read the installed packages again. */
  forget(): void {
    this.#isFresh = false;
  }

  #read(): InstalledRuntimes | undefined {
    try {
      if (!this.#isFresh) this.#installed = findRuntimes(this.#project);
    } catch {
      // A package.json is half written, so what was read last stands.
    }
    this.#isFresh = true;
    return this.#installed;
  }
}

/**
 * Lists all files that may declare DAGs, by path from the project's folder. A `known` file whose
 * runtime is gone is listed too, as is a package whose runtime is refused, so each gets an error.
 */
export function discoverDagFiles(
  { home, dagsDir }: Project,
  runtimes: RuntimeFinder,
  known: ReadonlyMap<string, FileState> = new Map(),
): string[] {
  const isDagFile = (path: string): boolean => {
    const state = known.get(path);
    if (state?.bundleHash || state?.errorCode) return true;
    return !NOT_A_DAG_FILE.test(path) && runtimes.runtimeOf(path) !== undefined;
  };
  const found: string[] = [];
  const linked = new Set<string>();
  const visit = (folder: string): void => {
    for (const entry of listFolder(folder)) {
      if (IGNORED_NAME.test(entry.name)) continue;
      const path = join(folder, entry.name);
      // A link that leads nowhere, or in a circle, is neither a file nor a folder.
      const target = entry.isSymbolicLink() && existsSync(path) ? statSync(path) : entry;
      if (target.isFile() && isDagFile(relative(home, path))) found.push(relative(home, path));
      if (!target.isDirectory()) continue;
      // A link may lead back to where it lies.
      const real = realPathOf(path);
      if (!linked.has(real) && linked.add(real)) visit(path);
    }
  };
  linked.add(realPathOf(dagsDir));
  visit(dagsDir);
  return [...found.sort(), ...runtimes.refused.keys()];
}

function listFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT") return [];
    throw refusal(
      "project/unreadable",
      `Millrace cannot read the folder ${folder} (${code}).`,
      "Let this user read it, or move it out of dags/.",
      cause,
    );
  }
}
