import { MillraceError } from "@millrace/core";
import { findPackageChanges, type PackageChange } from "../project/packages.ts";
import { isUnchanged } from "../project/stamps.ts";
import { trailerOf } from "./import-dags.ts";

/** For each bundle, the stamps of its packages when they were last found to be right. */
const verified = new Map<string, Map<string, string>>();

function changesFor(bundle: string): PackageChange[] {
  const { pins, ...folders } = trailerOf(bundle);
  const known = verified.get(bundle);
  if (!pins || (known && isUnchanged(known))) return [];
  const stamps = new Map<string, string>();
  const changes = findPackageChanges(folders, pins, stamps);
  if (changes.length === 0) verified.set(bundle, stamps);
  return changes;
}

/** Call it before a try. It throws unless the version's packages are the installed ones. */
export function requireSamePackages(bundle: string): void {
  const changes = changesFor(bundle);
  const change = changes.find(({ installed }) => installed !== null) ?? changes[0];
  if (change) throw packagesChanged(change);
}

/** Call it after a try, which may have imported more. It cannot have used a package that is missing. */
export function packageChangeDuringTry(bundle: string): MillraceError | undefined {
  const change = changesFor(bundle).find(({ installed }) => installed !== null);
  return change && packagesChanged(change);
}

function packagesChanged({ name, pinned, installed }: PackageChange): MillraceError {
  const other =
    installed === pinned ? "its files have changed since" : `${installed} is installed now`;
  return new MillraceError({
    code: "dag/packages-changed",
    message: `This run began with ${`${name} ${pinned}`.trim()}, but ${installed === null ? "it is not installed here" : other}.`,
    remedy:
      "Clear the whole run to repeat it on the new packages, or install the run's own on this machine and clear its failed tasks.",
    // An install may be under way, or may not have reached this worker yet.
    retryable: true,
  });
}
