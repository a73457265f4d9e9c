import type { FileState } from "../store/queries/dag-files.ts";

// When a file that has not changed is loaded again.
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
