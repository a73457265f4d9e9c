import { expect, test } from "vitest";
import { withRatios } from "./ratios.ts";

const figures = [
  { value: 5, target: { atMost: 6.8 }, versus: { key: "hop", airflow: 150, temporal: 15 } },
  { value: 800, target: { atLeast: 730 }, versus: { key: "fan-out", airflow: 100 } },
];
const judged = (...peers) =>
  withRatios([{ name: "embedded", figures }, ...peers])[0].figures.map(({ value, target }) => [
    value,
    target,
  ]);

test("keeps the plain targets while no peer was measured", () => {
  expect(judged({ name: "airflow", figures: [], skipped: "not given" })).toEqual([
    [5, { atMost: 6.8 }],
    [800, { atLeast: 730 }],
  ]);
});

test("judges times and rates by their ratio to a peer", () => {
  const theirs = [
    { key: "hop", value: 1000 },
    { key: "fan-out", value: 10 },
  ];
  expect(judged({ name: "airflow", figures: theirs })).toEqual([
    [5, undefined],
    [200, { atLeast: 150 }],
    [800, undefined],
    [80, { atLeast: 100 }],
  ]);
});
