import { fileURLToPath } from "node:url";
import { findPackage, readPackageJson } from "./package-json.ts";

/** The runner's own package folder. Every built file lies two levels below it. */
export const runnerDir = fileURLToPath(new URL("../..", import.meta.url));

export function runnerVersion(): string {
  return readPackageJson(runnerDir).version;
}

/** The copy of core that the runner imports. */
export function corePackage(): { folder: string; version: string } {
  const folder = findPackage(runnerDir, "@millrace/core") as string;
  return { folder, version: readPackageJson(folder).version };
}

/** The project's own copy of a package, or else the runner's. */
export function findUsablePackage(home: string, name: string): string | undefined {
  return findPackage(home, name) ?? findPackage(runnerDir, name);
}
