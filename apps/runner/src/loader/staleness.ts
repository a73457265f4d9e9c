// Decides when a file is loaded again.
import { resolve } from "node:path";
import { stampOf } from "../project/stamps.ts";
import { snapshotKeys } from "../secrets/snapshot-key.ts";
import type { FileState } from "../store/queries/dag-files.ts";
import type { LoadTools } from "./load-tools.ts";

export const LOAD_TIMED_OUT = "dag/load-timed-out";

/** A file may have failed for want of a package or a service, which no stamp shows. */
const RETRY_MS = 30_000;
const RETRY_SLOW_MS = 5 * 60_000;

/** Whether a process that has just started may get another result than the stored one, and soon. */
export function mayLoadDifferently({ errorCode, readsEnv }: FileState): boolean {
  return errorCode === null ? readsEnv : errorCode !== LOAD_TIMED_OUT && errorCode !== "dag/syntax";
}

export function isRetryDue(
  { errorCode, loadedAt }: FileState,
  hasNews: boolean,
  now: number,
): boolean {
  if (errorCode === null || errorCode === "dag/syntax") return false;
  if (hasNews && errorCode === "dag/import-missing") return true;
  return Math.abs(now - loadedAt) >= (errorCode === LOAD_TIMED_OUT ? RETRY_SLOW_MS : RETRY_MS);
}

/** Returns a test of whether anything that a file was loaded from has changed. It looks at each thing once. */
export function changeDetector({ project, packages }: LoadTools): (state: FileState) => boolean {
  const stampNow = remembering((path) => stampOf(resolve(project.home, path)));
  const treeStamp = remembering(
    (names) => packages.treeOf(project.home, names.split("\n"), stampNow).stamp,
  );
  const keyPrint = remembering(() => snapshotKeys(project)[0]?.fingerprint ?? "");
  return ({ stamps, context: { key, packages: used } }) =>
    Object.entries(stamps).some(([path, stamp]) => stampNow(path) !== stamp) ||
    (used !== undefined && treeStamp(used.names.join("\n")) !== used.stamp) ||
    (key !== undefined && keyPrint("") !== key);
}

function remembering(compute: (key: string) => string): (key: string) => string {
  const known = new Map<string, string>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as string);
}
