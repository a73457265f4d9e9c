import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "../project/project.ts";

export const CODE_FILE = /\.(ts|mts|js|mjs)$/;
const NOT_A_DAG_FILE = /\.(d|test|spec)\.m?[jt]s$/;
const IGNORED_NAME = /^(\.|#|node_modules$|__tests__$)/;

/** The paths, from the project's folder, of all files that may declare DAGs. */
export function discoverDagFiles({ home, dagsDir }: Project): string[] {
  const found: string[] = [];
  const linked = new Set<string>();
  const visit = (folder: string): void => {
    for (const entry of listFolder(folder)) {
      if (IGNORED_NAME.test(entry.name)) continue;
      const path = join(folder, entry.name);
      // A link that leads nowhere, or in a circle, is neither a file nor a folder.
      const target = entry.isSymbolicLink() && existsSync(path) ? statSync(path) : entry;
      if (target.isFile() && CODE_FILE.test(path) && !NOT_A_DAG_FILE.test(path))
        found.push(relative(home, path));
      if (!target.isDirectory()) continue;
      // A link may lead back to where it lies.
      const real = realpathSync(path);
      if (!linked.has(real) && linked.add(real)) visit(path);
    }
  };
  linked.add(realpathSync(dagsDir));
  visit(dagsDir);
  return found.sort();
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
