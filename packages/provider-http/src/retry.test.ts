import { expect, test } from "vitest";
import { HttpStatusError } from "./errors.ts";
import { retryAfterMs, waitBeforeRetry } from "./retry.ts";

const now = Date.parse("2024-01-01T00:00:00Z");

test.each([
  [{ "retry-after": "120" }, 120_000],
  [{ "retry-after": "Mon, 01 Jan 2024 00:00:30 GMT" }, 30_000],
  [
    { "retry-after": "Mon, 01 Jan 2024 01:00:30 GMT", date: "Mon, 01 Jan 2024 01:00:00 GMT" },
    30_000,
  ],
  [{ "retry-after": "Sun, 31 Dec 2023 00:00:00 GMT" }, 0],
  [{ "retry-after": "-1" }, undefined],
  [{}, undefined],
])("%j asks for %s ms", (headers, expected) => {
  expect(retryAfterMs(new Headers(headers), now)).toBe(expected);
});

test("waits double up to the cap, and jitter takes off at most half", () => {
  const error = new HttpStatusError({ label: "GET /", status: 503 });
  const policy = { retries: 4, retryDelayMs: 1000, maxRetryWaitMs: 5000 };
  const waits = (jitter) => [1, 2, 3, 4, 5].map((n) => waitBeforeRetry(error, n, policy, jitter));
  expect(waits(1)).toEqual([1000, 2000, 4000, 5000, undefined]);
  expect(waits(0)).toEqual([500, 1000, 2000, 2500, undefined]);
});
