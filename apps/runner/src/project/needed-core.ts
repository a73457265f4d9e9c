import { type MillraceError, refusal } from "@millrace/core";
import { runnerDir } from "./installation.ts";
import { findPackage, readPackageJson } from "./package-json.ts";
import lt from "semver/functions/lt.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";

/** A provider imports the core beside it, and gets its `ctx` from the runner's. */
export function coresUsedBy(folder: string): string[] {
  return [runnerDir, folder].flatMap((from) => findPackage(from, "@millrace/core") ?? []);
}

/** Returns an error if the package in this folder needs a newer core than it would get. */
export function unmetCore(folder: string): MillraceError | undefined {
  const { name, version, peerDependencies } = readPackageJson(folder);
  const range = peerDependencies?.["@millrace/core"]?.replace(/^workspace:/, "");
  const oldest = range && validRange(range) && minVersion(range);
  if (!oldest) return undefined;
  const cores = coresUsedBy(folder).map((core) => readPackageJson(core).version);
  const index = cores.findIndex((core) => lt(core, oldest));
  if (index < 0) return undefined;
  const [holder, upgrade] =
    index === 0
      ? ["this runner has", "Upgrade @millrace/runner and @millrace/core"]
      : ["the copy installed beside it is", "Upgrade that copy"];
  return refusal(
    "provider/needs-newer-core",
    `${name} ${version} needs @millrace/core ${range}, but ${holder} ${cores[index]}.`,
    `${upgrade}, or install an older ${name}.`,
  );
}
