import { asset, each, waitUntil } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { findDag } from "../src/store/queries/dags.ts";
import { reasonFields } from "../src/views/reasons.ts";
import { whyDag, whyRun, whyTask } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, isTry } from "./world.ts";

const nothing = () => {};
const pair = (work, options) => (dag) =>
  dag.chain(dag.task("a", {}, work, options), dag.task("b", {}, nothing));
const apart = (options) => (dag) => ["a", "b"].map((id) => dag.task(id, {}, nothing, options));
const map = (work, options) => (dag) => dag.task("b", { n: each([0, 1, 2]) }, work, options);
const hold = (world) => world.settle(isTry);
const settle = (world) => world.settle();

describe.each(databases)("on $name", (database) => {
  async function worldWith(config, build) {
    const world = await createWorld(database);
    await world.pool("one", 1);
    await world.load(dagOf(config, build));
    return world;
  }
  const context = async (world) => [world.store, await findDag(world.store.db, "d")];
  const reason = (kind, text) =>
    expect.objectContaining({ kind, sentence: expect.stringContaining(text) });

  const daily = { schedule: "@daily" };
  test.each([
    ["no-schedule", "start a run with: millrace dags trigger d", {}, settle],
    [
      "paused",
      "switch it on with: millrace dags unpause d",
      { ...daily, pausedOnCreation: true },
      settle,
    ],
    ["not-due", "at 2024-01-11T00:00:00Z, in 23h", daily, settle],
    [
      "not-due",
      "No scheduler is running, though",
      daily,
      (world) => settle(world).then(() => world.pass("1h")),
    ],
    ["no-scheduler", "is due, and waits because no scheduler is running", daily, nothing],
    [
      "starting",
      "about to start",
      { ...daily, pausedOnCreation: true },
      (world) => settle(world).then(() => world.pause(false)),
    ],
    ["schedule-ended", "has ended", { schedule: "@once" }, settle],
    ["assets", "waits for an update of test://x", { schedule: [asset("test://x")] }, settle],
    ["not-loaded", "dags/d.ts:3: Oops. Mend it.", daily, (world) => world.breakFile()],
    ["not-loaded", "is no longer in dags/d.ts", daily, (world) => world.deleteFile()],
    ["running", 'is running. Task "a" has been running since 2024-01-10T00:00:30Z', daily, hold],
  ])("a DAG: %s, %s", async (kind, text, config, act) => {
    const world = await worldWith(config);
    await act(world);
    expect(reasonFields(await whyDag(...(await context(world)), world.now()))).toEqual(
      reason(kind, text),
    );
  });

  const twoRuns = async (world) => {
    await hold(world);
    world.pass("1d");
    await hold(world);
  };
  const paused = { ...daily, pausedOnCreation: true };
  test.each([
    ["dag-full", "maxActiveRuns of 1 is taken up by scheduled__2024-01-10", daily, twoRuns],
    [
      "paused",
      "is queued, since its DAG is paused",
      daily,
      (world) => twoRuns(world).then(() => world.pause(true)),
    ],
    [
      "backfill-full",
      "limit of 1 active run is taken up by backfill__2024-01-02",
      { ...paused, maxActiveRuns: 2 },
      (world) =>
        world.backfill("2024-01-01", "2024-01-02", { maxActiveRuns: 1 }).then(() => hold(world)),
    ],
    ["no-scheduler", "start one with: millrace standalone", {}, (world) => world.trigger()],
    ["starting", "about to start", {}, (world) => settle(world).then(() => world.trigger())],
    ["success", "nothing waits", daily, settle],
    [
      "failed",
      "was cancelled by test at",
      {},
      (world) => world.trigger().then((run) => world.cancel(run)),
    ],
  ])("a run: %s, %s", async (kind, text, config, act) => {
    const world = await worldWith(config);
    await act(world);
    const run = (await world.runs()).at(-1);
    expect(reasonFields(await whyRun(...(await context(world)), run, world.now()))).toEqual(
      reason(kind, text),
    );
  });

  const branch = (dag) =>
    dag.chain(dag.branch("a", {}, () => "no").when("yes"), dag.task("b", {}, nothing));
  const alone = (work, options) => (dag) => dag.task("b", {}, work, options);
  const skips = (_, ctx) => ctx.skip("No data.");
  test.each(
    [
      ["upstream", 'waits for "a" (running); its trigger rule is all_success', pair(nothing), hold],
      ["upstream_failed", 'did not run because of "a" (failed)', pair(fail), settle],
      ["skipped", 'was skipped because of "a" (skipped)', pair(skips), settle],
      ["skipped", "ran, and skipped itself", alone(skips), settle],
      ["branch", 'the branch "a" chose another way', branch, settle],
      [
        "pool-full",
        'pool "one" is full: its 1 slot is held by d.a; it starts when one is free, or after: millrace pools set one 2',
        apart({ pool: "one" }),
        hold,
      ],
      [
        "pool-full",
        "it has no slots",
        apart({ pool: "one" }),
        (world) => world.pool("one", 0).then(() => hold(world)),
      ],
      ["pool-missing", "add it with: millrace pools set two SLOTS", apart({ pool: "two" }), hold],
      ["dag-full", "maxActiveTasks of 1 is taken up by d.a", apart(), hold, { maxActiveTasks: 1 }],
      [
        "map-full",
        'Task "b[2]" waits because its concurrency of 2 is taken up by d.b[0], d.b[1]',
        map(nothing, { concurrency: 2 }),
        hold,
      ],
      [
        "no-process",
        "MILLRACE_PARALLELISM",
        apart(),
        (world) => hold(Object.assign(world, { parallelism: 1 })),
      ],
      [
        "stopping",
        "waits for d.b to stop",
        alone(nothing),
        (world, run) => hold(world).then(() => world.clear(run)),
      ],
      [
        "no-scheduler",
        "no scheduler is running",
        pair(nothing),
        (world) => hold(world).then(() => world.pass("1m")),
      ],
      [
        "up_for_retry",
        "is retried at 2024-01-10T00:05:30Z, in 5m",
        alone(fail, { retries: 1 }),
        settle,
      ],
      [
        "up_for_reschedule",
        "looks again at 2024-01-10T01:00:30Z",
        (dag) => dag.add("b", waitUntil, { plus: "1h" }),
        settle,
      ],
      [
        "failed",
        "failed (It broke.); run it again with: millrace tasks clear d --run-id r --only-failed",
        alone(fail),
        settle,
      ],
      ["failed", 'Task "b[1]" failed', map(({ n }) => n === 1 && fail()), settle],
      ["success", "has succeeded", alone(nothing), settle],
      [
        "starting",
        'Run "r" is about to start',
        alone(nothing),
        (world, run) => settle(world).then(() => world.clear(run)),
      ],
    ].map(([kind, text, build, act, config = {}]) => [kind, text, build, act, config]),
  )("a task: %s, %s", async (kind, text, build, act, config) => {
    const world = await worldWith(config, build);
    await act(world, await world.trigger("d", { runId: "r" }));
    const [run] = await world.runs();
    expect(
      reasonFields(await whyTask(...(await context(world)), run, { taskId: "b" }, world.now())),
    ).toEqual(reason(kind, text));
  });
});
