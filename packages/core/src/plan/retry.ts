import type { ErrorRecord } from "../errors.ts";
import type { TaskManifest } from "./manifest.ts";

type AfterFailure = { to: "failed" } | { to: "up_for_retry"; delayMs: number };

/**
 * `triesUsed` counts the tries since the task was last cleared, this one included. `random` lies in
 * [0, 1) and spreads backed-off retries, so tasks that failed together do not retry together.
 */
export function afterFailure(
  task: Pick<TaskManifest, "retries" | "retryDelayMs" | "backoff">,
  triesUsed: number,
  error: Pick<ErrorRecord, "retryable">,
  random: number,
): AfterFailure {
  if (!error.retryable || triesUsed > task.retries) return { to: "failed" };
  if (!task.backoff) return { to: "up_for_retry", delayMs: task.retryDelayMs };
  const { factor, maxDelayMs } = task.backoff;
  const grown = task.retryDelayMs && task.retryDelayMs * factor ** (triesUsed - 1);
  const longest = Math.min(grown * JITTER_SPAN, maxDelayMs);
  const shortest = longest / JITTER_SPAN;
  return { to: "up_for_retry", delayMs: Math.round(shortest + random * (longest - shortest)) };
}

const JITTER_SPAN = 1.25;
