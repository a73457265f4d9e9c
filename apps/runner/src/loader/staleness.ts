// Decides when a file is loaded again.
import { resolve } from "node:path";
import { stampOf } from "../project/stamps.ts";
import { snapshotKeys } from "../secrets/snapshot-key.ts";
import type { FileState } from "../store/queries/dag-files.ts";
import { hashOf } from "./link.ts";
import type { LoadTools } from "./load-tools.ts";

export const LOAD_TIMED_OUT = "dag/load-timed-out";

/** A file may have failed for want of a package or a service, which no stamp shows. */
const RETRY_MS = 30_000;
const RETRY_SLOW_MS = 5 * 60_000;

/** Tells whether a new process could quickly get another result than the stored one. */
export function mayLoadDifferently(
  { errorCode, readsEnv, context }: FileState,
  env: NodeJS.ProcessEnv,
): boolean {
  const { settings, isPolled = false } = context;
  if (settings) return isPolled || digestOfSettings(settings.prefixes, env) !== settings.digest;
  if (errorCode === null) return readsEnv || isPolled;
  return errorCode !== LOAD_TIMED_OUT && errorCode !== "dag/syntax";
}

export function digestOfSettings(prefixes: readonly string[], env: NodeJS.ProcessEnv): string {
  const names = Object.keys(env).filter((name) => prefixes.some((start) => name.startsWith(start)));
  return hashOf(...names.sort().map((name) => `${name}=${env[name]}`));
}

export function isRetryDue(
  { errorCode, loadedAt, context }: FileState,
  hasNews: boolean,
  now: number,
): boolean {
  if (errorCode === null || errorCode === "dag/syntax" || context.settings) return false;
  if (hasNews && errorCode === "dag/import-missing") return true;
  return Math.abs(now - loadedAt) >= (errorCode === LOAD_TIMED_OUT ? RETRY_SLOW_MS : RETRY_MS);
}

/** Returns a test of whether a file's turn to be polled has come. Together they load one a second at most. */
export function pollsDue(states: Iterable<FileState>, now: number): (state: FileState) => boolean {
  const polled = [...states].filter(({ context }) => context.isPolled).length;
  const everyMs = Math.max(RETRY_MS, polled * 1000);
  return ({ context, loadedAt }) =>
    context.isPolled === true && Math.abs(now - loadedAt) >= everyMs;
}

interface ChangeDetector {
  /** Tells whether anything that the file was loaded from has changed. */
  hasChanged(this: void, state: FileState): boolean;
  /** Tells whether the file's packages or key changed, so that its stored version may not run. */
  isOutdated(this: void, state: FileState): boolean;
}

/** A detector reads each stamp only once, so make a new one for each scan of the files. */
export function changeDetector({ project, packages }: LoadTools): ChangeDetector {
  const stampNow = remembering((path) => stampOf(resolve(project.home, path)));
  const treeStamp = remembering(
    (names) => packages.treeOf(project.home, names.split("\n"), stampNow).stamp,
  );
  const keyPrint = remembering(() => snapshotKeys(project)[0]?.fingerprint ?? "");
  const isOutdated = ({ context: { key, packages: used } }: FileState): boolean =>
    (used !== undefined && treeStamp(used.names.join("\n")) !== used.stamp) ||
    (key !== undefined && keyPrint("") !== key);
  return {
    isOutdated,
    hasChanged: (state) =>
      Object.entries(state.stamps).some(([path, stamp]) => stampNow(path) !== stamp) ||
      isOutdated(state),
  };
}

function remembering(compute: (key: string) => string): (key: string) => string {
  const known = new Map<string, string>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as string);
}
