import { expect, test } from "vitest";
import { pathOf, placeOf } from "./address.ts";

test("a place survives its address, also with ids that look like parts of one", () => {
  for (const place of [
    { dag: "graph", run: "scheduled__2024-01-01T00:00:00+00:00", task: "runs" },
    { dag: "매출", view: "timeline", run: "tasks" },
  ])
    expect(placeOf(pathOf(place))).toEqual(place);
  expect(placeOf("/dags/%E0")).toBeUndefined();
});
