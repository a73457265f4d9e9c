import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findPackage, packageNameOf } from "../project/package-json.ts";
import type { Project } from "../project/project.ts";
import { writeWhole } from "../project/write-whole.ts";
import { readBundleCode } from "../store/queries/versions.ts";
import type { Db } from "../store/schema/tables.ts";
import QuickLRU from "quick-lru";

/** Marks the imports in a stored bundle that each machine must find for itself. */
export const PACKAGE_PREFIX = "millrace-package:";
const MARKED_IMPORT = new RegExp(`"${PACKAGE_PREFIX}([^"]+)"`, "g");

export function bundlesDir({ stateDir }: Project): string {
  return join(stateDir, "bundles");
}

export function hashOf(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

/** Writes a bundle where Node can import it, and gives the path. A project's own packages win over the runner's. */
export function linkBundle(project: Project, code: string, identity = ""): string {
  const linked = code.replace(MARKED_IMPORT, (_match, specifier: string) =>
    JSON.stringify(
      findPackage(project.home, packageNameOf(specifier))
        ? specifier
        : import.meta.resolve(specifier),
    ),
  );
  const path = join(bundlesDir(project), `${hashOf(linked, identity)}.mjs`);
  if (!existsSync(path)) writeWhole(path, linked);
  return path;
}

/** Gives the importable file of a stored bundle. */
export function createLinker(project: Project, db: Db): (bundleHash: string) => Promise<string> {
  const paths = new QuickLRU<string, string>({ maxSize: 5000 });
  return async (bundleHash) => {
    const known = paths.get(bundleHash);
    if (known && existsSync(known)) return known;
    // The same code makes other DAGs once a file that it reads has changed, so a warm child must import it anew.
    const path = linkBundle(project, await readBundleCode(db, bundleHash), bundleHash);
    paths.set(bundleHash, path);
    return path;
  };
}
