import { each } from "@millrace/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { cancelBackfill, createBackfill } from "../src/actions/backfills.ts";
import { clear } from "../src/actions/clear.ts";
import { startBulkFeeder } from "../src/engine/bulk-feeder.ts";
import { listBulkChanges } from "../src/store/queries/bulk-changes.ts";
import { deleteRuns } from "../src/store/queries/cleaning.ts";
import { viewBackfill } from "../src/views/backfills.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, spanOf, tester, typedDate } from "./world.ts";

const DAILY = { schedule: "@daily", pausedOnCreation: true };

/**
 * A runner whose batches take one run each, since every look at its clock finds the time used up.
 * `between` is called in each pause between two batches.
 */
function slowRunner(world, between = async () => {}) {
  let now = 0;
  const after = (_ms, fire) => void between().then(fire, () => {});
  return { ...world.runner, clock: { now: () => (now += 100), after } };
}

/** Starts the action, and has its process die in the first pause. */
function dyingIn(world, action) {
  return new Promise((died) => void action(slowRunner(world, async () => Promise.reject(died()))));
}

function startFeeder(world) {
  const clock = { now: () => 0, after: (ms, fire) => (ms < 1000 && fire(), () => {}) };
  onTestFinished(startBulkFeeder({ ...world.runner, clock }, (error) => expect.unreachable(error)));
}

const days = (from, to, options = {}) => ({
  dagId: "d",
  from: typedDate(from),
  to: typedDate(to),
  reprocess: "none",
  ...options,
});
const FIVE_DAYS = days("2024-01-01", "2024-01-05");
const states = async (world) => (await world.runs()).map(({ state }) => state);

describe.each(databases)("on $name", (database) => {
  async function worldWith(build?) {
    const world = await createWorld(database);
    await world.load(dagOf(DAILY, build), dagOf({ id: "other" }));
    return world;
  }

  test("another DAG runs between the batches of a backfill, a clear and a repeat", async () => {
    const world = await worldWith();
    let pauses = 0;
    const runner = slowRunner(world, async () => {
      pauses++;
      await world.trigger("other");
      await world.settle(({ request }) => request.run.dagId === "d");
    });
    // With no scheduler alive, the backfill is not handed over.
    const { backfill } = await createBackfill(runner, tester, FIVE_DAYS);
    expect(backfill.runs.queued).toBe(5);
    await world.settle();
    expect(await clear(runner, tester, { runs: { dagId: "d" } })).toHaveLength(5);
    await world.settle();
    const again = await createBackfill(runner, tester, { ...FIVE_DAYS, reprocess: "completed" });
    expect((await cancelBackfill(runner, tester, again.backfill.id)).runs).toEqual({
      queued: 0,
      running: 1,
      success: 0,
      failed: 0,
      cancelled: 4,
    });
    expect(pauses).toBe(4 + 4 + 4);
    expect((await world.runs("other")).map(({ state }) => state)).toEqual(
      Array(pauses).fill("success"),
    );
  });

  test("a scheduler takes over a long backfill, which counts in full and is not made twice meanwhile", async () => {
    const world = await worldWith();
    await world.step();
    const request = days("2023-12-01", "2023-12-31", { runBackwards: true });
    const { backfill } = await createBackfill(slowRunner(world), tester, request);
    expect((await world.runs()).length).toBeLessThan(10);
    expect(await viewBackfill(world.runner, backfill.id)).toMatchObject({
      state: "running",
      runs: { queued: 31 },
    });
    expect((await createBackfill(world.runner, tester, request)).backfill).toBeNull();

    startFeeder(world);
    await expect.poll(() => world.runs()).toHaveLength(31);
    expect(spanOf((await world.runs()).at(-1))).toBe("12-01T00:00/12-02T00:00");
    expect(await listBulkChanges(world.store.db)).toEqual([]);
  });

  test("of two clicks at once, one makes the backfill", async () => {
    const world = await worldWith();
    const both = await Promise.all(
      [1, 2].map(() => createBackfill(world.runner, tester, FIVE_DAYS)),
    );
    expect(both.filter(({ backfill }) => backfill)).toHaveLength(1);
    expect(await world.runs()).toHaveLength(5);
  });

  test("a cancel drops what was not fed in yet", async () => {
    const world = await worldWith();
    await dyingIn(world, (runner) => createBackfill(runner, tester, FIVE_DAYS));
    expect((await cancelBackfill(world.runner, tester, 1)).runs).toMatchObject({
      queued: 0,
      cancelled: 5,
    });
    expect((await world.backfill("2024-01-01", "2024-01-05")).backfill.runs.queued).toBe(5);
  });

  test("a clear whose command died is finished by a scheduler, past a run that was cleaned away", async () => {
    const world = await worldWith();
    await world.backfill("2024-01-01", "2024-01-05");
    await world.settle();
    await dyingIn(world, (runner) => clear(runner, tester, { runs: { dagId: "d" } }));
    expect(await states(world)).toEqual(["queued", "success", "success", "success", "success"]);
    await world.store.write((tx) => deleteRuns(tx.db, [3]));
    world.pass("11s");
    startFeeder(world);
    await expect.poll(() => states(world)).toEqual(["queued", "queued", "queued", "queued"]);
  });

  test("an item that a later run lacks refuses the whole clear", async () => {
    const world = await worldWith((dag) => {
      const list = dag.task("list", {}, (_, ctx) => (ctx.ds === "2024-01-03" ? [1] : [1, 2]));
      dag.task("m", { n: each(list) }, () => {});
    });
    await world.backfill("2024-01-01", "2024-01-03");
    await world.settle();
    const selection = { runs: { dagId: "d" }, taskPattern: "m", mapIndex: 1 };
    await expect(clear(slowRunner(world), tester, selection)).rejects.toMatchObject({
      code: "task/unknown-instance",
    });
    expect(await states(world)).toEqual(["success", "success", "success"]);
  });
});
