import { triggerDag, waitForTask, waitUntil } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, neverDone } from "./world.ts";

describe.each(databases)("on $name", (database) => {
  async function sensing(sensor, options, taskOptions, ...others) {
    const world = await createWorld(database);
    await world.load(
      dagOf({ schedule: "@daily", pausedOnCreation: true }, (dag) =>
        dag.add("s", sensor, options, taskOptions),
      ),
      ...others,
    );
    return { world, run: await world.trigger() };
  }

  test("a sensor holds no slot between pokes, which are all one try", async () => {
    const { world, run } = await sensing(waitUntil, { plus: "1h" }, {}, dagOf({ id: "other" }));
    await world.pool("default_pool", 1);
    await world.trigger("other");
    expect(await world.settle()).toBe(3_570_000);
    expect(world.started.map(nameOf)).toEqual(["s", "a"]);
    world.pass("3570s");
    await world.settle();
    expect(await world.tries(run, "s")).toEqual(["success"]);
  });

  test.each([
    ["between pokes", () => false],
    ["during a poke", () => true],
  ])("a crash %s costs it no try, and `giveUpAfter` runs on", async (_, isHeld) => {
    const { world, run } = await sensing(neverDone, { giveUpAfter: "1h" });
    await world.settle(isHeld);
    await world.crash();
    world.pass("59m");
    await world.settle();
    expect(await world.states(run)).toEqual({ s: "up_for_reschedule" });
    world.pass("1m");
    await world.settle();
    expect(await world.tries(run, "s")).toEqual(["failed"]);
    expect(await world.log(run, "s")).toContain("gave up after 1h");
  });

  test("a clear ends the open try, and starts `giveUpAfter` anew", async () => {
    const { world, run } = await sensing(neverDone, { giveUpAfter: "1h", onGiveUp: "skip" });
    await world.settle();
    world.pass("2h");
    await world.clear(run);
    await world.settle();
    expect(await world.tries(run, "s")).toEqual(["failed", "running"]);
    world.pass("1h");
    await world.settle();
    expect(await world.states(run)).toEqual({ s: "skipped" });
  });

  const other = (work) =>
    dagOf({ id: "other", schedule: "@daily", pausedOnCreation: true }, (dag) =>
      dag.task("a", {}, work),
    );
  const endings = [
    ["success", () => {}],
    ["failed", fail],
  ];

  test.each(endings)(
    "waitForTask ends as %s with the other DAG's task of the same interval",
    async (state, work) => {
      const { world, run } = await sensing(
        waitForTask,
        { dagId: "other", taskId: "a" },
        {},
        other(work),
      );
      for (const [day, expected] of [
        ["2024-01-08", "up_for_reschedule"],
        ["2024-01-09", state],
      ]) {
        await world.trigger("other", { date: Date.parse(day) });
        await world.settle();
        world.pass("2s");
        await world.settle();
        expect(await world.states(run)).toEqual({ s: expected });
      }
    },
  );

  test.each(endings)(
    "triggerDag waits for a run that ends as %s, and a crash starts no second one",
    async (state, work) => {
      const { world, run } = await sensing(
        triggerDag,
        { dagId: "other", wait: true },
        {},
        other(work),
      );
      world.parallelism = 1;
      await world.step();
      await world.perform(world.running[0]);
      await world.crash();
      await world.settle();
      world.pass("1s");
      await world.settle();
      expect(await world.runs("other")).toMatchObject([{ state }]);
      expect(await world.stateOf(run)).toBe(state);
    },
  );
});
