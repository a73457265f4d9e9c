import { expectTypeOf } from "vitest";
import {
  allOf,
  anyOf,
  type AssetUpdate,
  asset,
  defineDag,
  jinja,
  triggerDag,
  waitForTask,
} from "../../src/index.ts";
import { runDag } from "../../src/testing/index.ts";

const [a, b] = [asset("s3://lake/a"), asset("s3://lake/b")];
const nothing = (): void => {};

defineDag({ id: "d", schedule: anyOf(a, allOf(a, b)), whenBusy: "merge" }, nothing);
// @ts-expect-error a URI is no asset
anyOf(a, "s3://lake/b");
// @ts-expect-error a list nests through allOf
anyOf(a, [a, b]);

const consumer = defineDag({ id: "d", schedule: [a, anyOf(a, b)] }, (dag) => {
  // @ts-expect-error a task updates assets, not conditions
  dag.task("bad", {}, nothing, { outlets: [anyOf(a, b)] });
  dag.task("read", {}, async (_, ctx) => {
    expectTypeOf(await ctx.assetUpdates()).toEqualTypeOf<AssetUpdate[]>();
  });
  dag.add("day", waitForTask, { dagId: "other", date: jinja`{{ ds }}` });
  dag.add("latest", triggerDag, { dagId: "other", date: null });
  // @ts-expect-error a date is no number
  dag.add("number", triggerDag, { dagId: "other", date: 20240520 });
});

await runDag(consumer, { assetUpdates: [{ asset: a }, { asset: b, date: "2024-05-20" }] });
// @ts-expect-error a start needs an end
await runDag(consumer, { assetUpdates: [{ asset: a, start: "2024-05-20" }] });
