import { expect, test } from "vitest";
import { fileNameOf } from "../index.ts";

test.each([
  ["sales/[old] *.csv", "_old___.csv"],
  ["day=1/서울-भंडार.csv.gz", "서울-भंडार.csv.gz"],
  ["a/..", "download"],
  ["a/", "download"],
  ["..\\a", "_a"],
  [`${"서".repeat(200)}.csv`, `${"서".repeat(56)}.csv`],
])("%s is saved as %s", (path, name) => {
  expect(fileNameOf(path)).toBe(name);
});
