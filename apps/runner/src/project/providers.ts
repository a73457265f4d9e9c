import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { runnerDir } from "./installation.ts";
import { unmetCore } from "./needed-core.ts";
import { findPackage, readPackageJson } from "./package-json.ts";
import type { Project } from "./project.ts";

export interface InstalledProvider {
  readonly name: string;
  readonly version: string;
  readonly source: "project" | "runner";
  readonly operatorFactories: readonly string[];
  /** This says why the provider is refused without being imported. */
  readonly error: string | null;
}

/** Lists the dependencies of project and runner that have core as a peer. The project's copy wins. */
export function findProviders({ home }: Pick<Project, "home">): InstalledProvider[] {
  const asked = askedFor(home);
  const names = new Set([...dependenciesOf(runnerDir), ...asked]);
  return [...names].sort().flatMap((name) => {
    const [own, runners] = [findPackage(home, name), findPackage(runnerDir, name)];
    const folder = own ?? runners;
    if (!folder) return [];
    const { version, peerDependencies, millrace } = readPackageJson(folder);
    if (!peerDependencies?.["@millrace/core"]) return [];
    const unmet = unmetCore(folder);
    const error = unmet ? `${unmet.message} ${unmet.remedy}` : null;
    // Where the runner is installed in the project, both find the same folder.
    const isOwn = folder !== runners || asked.includes(name);
    return {
      name,
      version,
      source: isOwn ? "project" : "runner",
      operatorFactories: millrace?.operatorFactories ?? [],
      error,
    };
  });
}

/** Lists the dependencies in the nearest package.json, which is the one that `npm install` adds to. */
function askedFor(folder: string): string[] {
  if (existsSync(join(folder, "package.json"))) return dependenciesOf(folder);
  return dirname(folder) === folder ? [] : askedFor(dirname(folder));
}

function dependenciesOf(folder: string): string[] {
  const { dependencies, devDependencies } = readPackageJson(folder);
  return Object.keys({ ...dependencies, ...devDependencies });
}
