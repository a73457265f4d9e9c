import { expect, test } from "vitest";
import { formatDuration, timerMs } from "./duration.ts";

test.each([
  [-5, "0s"],
  [0.4, "0s"],
  [85, "85ms"],
  [999.6, "1s"],
  [1085, "1.1s"],
  [30_000, "30s"],
  [59_960, "1m"],
  [90_400, "1m 30s"],
  [3_599_700, "1h"],
  [3_630_000, "1h"],
  [5_400_000, "1h 30m"],
  [183_600_000, "2d 3h"],
])("%d ms read as %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test.each([
  ["30", 30_000],
  ["0.5", 500],
  ["5m", 300_000],
  ["365d", 2 ** 31 - 1],
])("a timer of %j takes %i ms", (text, ms) => {
  expect(timerMs(text, "timeout")).toBe(ms);
});

test.each(["0", "0s", "0.0001"])("a timer of %j must be asked for", (text) => {
  expect(() => timerMs(text, "timeout")).toThrow("longer than zero");
  expect(timerMs(text, "retry_delay", { allowZero: true })).toBe(0);
});
