import { expect, test } from "vitest";
import { formatDuration } from "./duration.ts";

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
