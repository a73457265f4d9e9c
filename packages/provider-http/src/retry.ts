import type { MillraceError } from "@millrace/core";
import { HttpStatusError } from "./errors.ts";

/** Retry-After holds seconds or a date. A date is read against the server's own clock. */
export function retryAfterMs(headers: Headers, now: number): number | undefined {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  // Date.parse finds a date in almost anything, such as "-1".
  const at = /^[A-Z][a-z]+, .+ GMT$/.test(value) ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(at)) return undefined;
  return Math.max(0, at - (Date.parse(headers.get("date") ?? "") || now));
}

/** How long to wait before the next try, or undefined to give up. `jitter` is in [0, 1). */
export function waitBeforeRetry(
  error: MillraceError,
  failures: number,
  policy: { retries: number; retryDelayMs: number; maxRetryWaitMs: number },
  jitter: number,
): number | undefined {
  if (!error.retryable || failures > policy.retries) return undefined;
  const asked = (error instanceof HttpStatusError && error.retryAfterMs) || 0;
  // Coming back sooner than asked only earns another refusal.
  if (asked > policy.maxRetryWaitMs) return undefined;
  const backOff = Math.min(policy.retryDelayMs * 2 ** (failures - 1), policy.maxRetryWaitMs);
  return Math.max(asked, Math.round((backOff * (1 + jitter)) / 2));
}
