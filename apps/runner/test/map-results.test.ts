import { each } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { describe, expect, test } from "vitest";
import { viewResult } from "../src/views/task-output.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, runNameOf } from "./world.ts";

const MIB = 1024 * 1024;
const indexes = (count) => Array.from({ length: count }, (_, index) => index);

/** Nine results of 7.5 MiB are each legal, and together over the limit. */
const tooMuch = dagOf({}, (dag) => {
  const all = dag.task("m", { n: each(indexes(9)) }, ({ n }) => String(n).repeat(7.5 * MIB));
  dag.task("sum", { all }, ({ all }) => all.length, { retries: 2 });
  dag.task("after", {}, () => {}, { after: [all] });
});
const REFUSAL =
  'The results of task "m" take 67.6 MiB together, over the map results limit of 64 MiB.';

test("runDag refuses them as the scheduler does", async () => {
  expect((await runDag(tooMuch)).task("sum")).toMatchObject({
    state: "failed",
    tries: 1,
    error: { message: REFUSAL },
  });
});

describe.each(databases)("on $name", (database) => {
  async function ran(dag) {
    const world = await createWorld(database);
    await world.load(dag);
    const run = await world.trigger();
    await world.settle();
    return {
      world,
      run,
      read: (paging?, mapIndex?) =>
        viewResult(world.runner, { ...runNameOf(run), taskId: "m", mapIndex }, paging),
    };
  }

  test("results over the limit fail only the task that reads them, and a viewer gets them in pages", async () => {
    const { world, run, read } = await ran(tooMuch);
    expect(await world.states(run)).toMatchObject({
      m: "success",
      sum: "failed",
      after: "success",
    });
    expect(await world.tries(run, "sum")).toEqual(["failed"]);
    expect(await world.log(run, "sum")).toContain(REFUSAL);

    await expect(read()).rejects.toMatchObject({ code: "map/needs-paging", httpStatus: 413 });
    const { value, total_entries, next_offset } = await read({ offset: 3, limit: 100 });
    expect([value.map((text) => text[0]), total_entries, next_offset]).toEqual([["3"], 9, 4]);
  });

  test("pages cover each result once, and leave out the items that were skipped", async () => {
    const { read } = await ran(
      dagOf({}, (dag) =>
        dag.task("m", { n: each(indexes(7)) }, ({ n }, ctx) => (n % 3 === 1 ? ctx.skip("No.") : n)),
      ),
    );
    expect(await read()).toMatchObject({ value: [0, 2, 3, 5, 6], next_offset: null });
    expect(await read({ limit: 2 })).toMatchObject({ value: [0, 2], next_offset: 2 });
    expect(await read({ offset: 2, limit: 3 })).toMatchObject({
      value: [3, 5, 6],
      next_offset: null,
    });
    expect(await read({ offset: 9 })).toMatchObject({
      value: [],
      total_entries: 5,
      next_offset: null,
    });
    expect((await read({}, 5)).value).toBe(5);
  });
});
