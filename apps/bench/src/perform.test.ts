import { expect, test } from "vitest";
import { perform } from "./perform.ts";

test("a failure without a message of its own is still a failure", async () => {
  const run = () => Promise.reject(new AggregateError([new Error("ECONNREFUSED")]));
  const outcome = await perform({ name: "refused", summary: "", run }, { scale: 1 });
  expect(outcome.failed).toContain("ECONNREFUSED");
});
