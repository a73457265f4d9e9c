import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { previewClear } from "../src/runs/clear-plan.ts";
import { getRun } from "../src/store/queries/runs.ts";
import { viewPool } from "../src/views/pools.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, neverDone } from "./world.ts";

const holding = (name) => (attempt) => nameOf(attempt) === name;

/** `seen` gets each task that succeeds and each alert. Tasks in `broken` fail. */
async function setUp(database, config = {}) {
  const world = await createWorld(database);
  const [seen, broken] = [[], new Set()];
  const body = (_, { taskId }) => (broken.has(taskId) ? fail() : void seen.push(taskId));
  await world.load(
    dagOf({ onFailure: ({ error }) => void seen.push(error.code), ...config }, (dag) => {
      const input = dag.task("input", {}, body);
      const setup = dag.task("setup", {}, body, { role: "setup" });
      const work = dag.task("work", { setup }, body, { after: [input] });
      const more = dag.task("more", { work }, body);
      dag.task("teardown", { setup }, body, { role: "teardown", after: [more] });
    }),
  );
  const run = await world.trigger();
  const why = (taskId) => viewWhy(world.runner, { dagId: "d", runOrDate: run.run_id, taskId });
  return { world, run, seen, broken, why };
}

describe.each(databases)("on %s", (database) => {
  describe("a teardown", () => {
    test("runs after a cancel, once the work has stopped, and a second cancel spares it", async () => {
      const { world, run, seen, why } = await setUp(database);
      await world.settle(holding("work"));
      await world.cancel(run);
      await world.step();
      expect(world.names()).toEqual(["work"]);
      await world.finish("work");
      await world.cancel(run);
      expect((await why()).sentence).toContain(
        'ends after its teardowns. Task "teardown" has been running',
      );
      await world.settle();
      expect(await world.states(run)).toMatchObject({
        work: "failed",
        more: "failed",
        teardown: "success",
      });
      expect([await world.stateOf(run), seen.at(-1)]).toEqual(["failed", "teardown"]);
    });

    test("that hangs after a cancel is ended by a mark", async () => {
      const { world, run } = await setUp(database);
      await world.settle(holding("work"));
      await world.cancel(run);
      await world.settle(holding("teardown"));
      await world.mark(run, "teardown", "success");
      expect(await world.stateOf(run)).toBe("failed");
    });

    test("does not run after a cancel that came before its setup had succeeded", async () => {
      const { world, run, seen } = await setUp(database);
      await world.settle(holding("setup"));
      expect((await world.cancel(run)).state).toBe("failed");
      await world.settle();
      expect(seen).not.toContain("teardown");
    });

    test("and its setup run again with the work that is cleared, also while it tears down", async () => {
      const { world, run, seen } = await setUp(database);
      await world.settle(holding("work"));
      await world.cancel(run);
      await world.settle(holding("teardown"));
      const listed = await previewClear(world.store, await getRun(world.store.db, run.id), {
        onlyFailed: true,
      });
      expect(listed.map(({ taskId }) => taskId)).toEqual(["work", "more", "setup", "teardown"]);
      await world.clear(run, { onlyFailed: true });
      await world.settle();
      expect([await world.stateOf(run), ...seen.slice(-4)]).toEqual([
        "success",
        "setup",
        "work",
        "more",
        "teardown",
      ]);
    });

    test.each([
      ["clear", (world, run) => world.clear(run, { taskIds: ["input"] })],
      ["mark", (world, run) => world.mark(run, "input", "success")],
    ])("and its setup run again for work that a %s further up lets run", async (_, mend) => {
      const { world, run, seen, broken } = await setUp(database);
      broken.add("input");
      await world.settle();
      expect(seen.splice(0)).toEqual(["setup", "teardown", "run/failed"]);
      broken.clear();
      await mend(world, run);
      await world.settle();
      expect(seen.filter((name) => name !== "input")).toEqual([
        "setup",
        "work",
        "more",
        "teardown",
      ]);
    });

    test("does not run after a failed setup, and says so", async () => {
      const { world, seen, broken, why } = await setUp(database);
      broken.add("setup");
      await world.settle();
      expect(seen).toEqual(["input", "run/failed"]);
      expect((await why()).text).toContain('Task "setup" failed');
      expect((await why("teardown")).text).toContain('did not run because of "setup" (failed)');
    });

    test("that has not begun keeps its setup through a clear", async () => {
      const { world, run, seen } = await setUp(database);
      await world.settle(holding("more"));
      await world.clear(run, { taskIds: ["work"] });
      await world.settle();
      expect(seen.filter((name) => name === "setup" || name === "teardown")).toEqual([
        "setup",
        "teardown",
      ]);
    });
  });

  test.each([
    ["a cancel", (world, run) => world.cancel(run)],
    ["a timeout", (world) => world.pass("1h")],
  ])("after %s, each item of a mapped group that was set up is torn down", async (_, stop) => {
    const world = await createWorld(database);
    const removed = [];
    await world.load(
      dagOf({ runTimeout: "1h" }, (dag) =>
        dag.mapGroup("g", { n: each([0, 1, 2]) }, (group, { n }) => {
          const made = group.task("up", { n }, ({ n }) => n, { role: "setup" });
          const after = [group.task("work", { made }, () => {}, { poolSlots: 2 })];
          group.task("down", { made }, ({ made }) => void removed.push(made), {
            role: "teardown",
            after,
          });
        }),
      ),
    );
    const run = await world.trigger();
    await world.settle((attempt) => ["g.work[1]", "g.up[2]"].includes(nameOf(attempt)));
    expect(removed).toEqual([0]);
    expect((await viewPool(world.runner, "default_pool")).occupied_slots).toBe(3);
    await stop(world, run);
    await world.step();
    await world.settle();
    expect([removed, await world.stateOf(run)]).toEqual([[0, 1], "failed"]);
  });

  describe("a run's timeout", () => {
    test("stops the work, tears down, alerts once, and starts anew after a clear", async () => {
      const { world, run, seen, why } = await setUp(database, { runTimeout: "1h" });
      world.pass("5h");
      expect(await world.settle(holding("work"))).toBe(3_600_000);
      world.pass("1h");
      await world.step();
      await world.settle();
      expect(await world.states(run)).toMatchObject({
        work: "failed",
        more: "upstream_failed",
        teardown: "success",
      });
      expect(seen.slice(-2)).toEqual(["teardown", "run/timed-out"]);
      expect(await world.log(run, "work")).toContain("runTimeout of 1h");
      expect([(await why()).kind, (await why("work")).kind]).toEqual(["timed-out", "timed-out"]);

      await world.clear(run, { taskIds: ["work"] });
      expect(await world.settle(holding("work"))).toBe(3_600_000);
      expect(await world.settle()).toBe(Infinity);
      expect((await why()).kind).toBe("success");
    });

    test.each([
      ["tearDown", "failed", "success"],
      ["skipAll", "skipped", "skipped"],
    ])(
      "with %s fails a run of sensors and maps that may fail",
      async (onRunTimeout, stopped, teardown) => {
        const world = await createWorld(database);
        const config = {
          runTimeout: "1h",
          behaviours: { onRunTimeout },
          defaultArgs: { mayFail: true },
        };
        await world.load(
          dagOf(config, (dag) => {
            const after = [
              dag.add("sensor", neverDone, {}),
              dag.task("map", { n: each([1, 2]) }, () => {}),
            ];
            dag.task("teardown", {}, () => {}, { role: "teardown", after });
          }),
        );
        const run = await world.trigger();
        await world.settle(holding("map[1]"));
        world.pass("1h");
        await world.step();
        await world.settle();
        expect(await world.states(run)).toEqual({
          sensor: stopped,
          map: stopped,
          "map[0]": "success",
          "map[1]": stopped,
          teardown,
        });
        expect([await world.stateOf(run), await world.tries(run, "sensor")]).toEqual([
          "failed",
          ["failed"],
        ]);
      },
    );
  });
});
