import { expect, test } from "vitest";
import { asTable, verdict } from "./report.ts";

test.each([
  [15, { atMost: 15 }, "met"],
  [15.01, { atMost: 15 }, "MISSED"],
  [6, { atLeast: 6 }, "met"],
  [5.99, { atLeast: 6 }, "MISSED"],
  [Number.NaN, { atMost: 15 }, "MISSED"],
  [1, undefined, undefined],
])("judges %d against %j", (value, target, expected) => {
  expect(verdict({ label: "", unit: "", value, target })).toBe(expected);
});

test("prints figures, and then what was skipped or failed", () => {
  const figures = [
    { label: "per hop", value: 4.5678, unit: "ms", target: { atMost: 15 } },
    { label: "rows", value: 12345.6, unit: "" },
  ];
  const table = asTable([
    { name: "chain", seconds: 1, figures },
    { name: "s3", seconds: 0, figures: [], skipped: "get MinIO." },
    { name: "map", seconds: 0, figures: [], failed: "An item was lost." },
  ]);
  expect(table.split("\n")).toEqual([
    "Name   Figure    Value      Target      Verdict",
    "chain  per hop    4.57  ms  at most 15  met",
    "       rows     12,346",
    "",
    "Skipped s3: get MinIO.",
    "FAILED map: An item was lost.",
  ]);
});
