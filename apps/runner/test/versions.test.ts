import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, nameOf } from "./world.ts";

/** A chain of tasks, each of which notes its id and the version. */
const version = (seen, number, ids = ["a", "b"], config = {}) =>
  dagOf(config, (dag) =>
    dag.chain(...ids.map((id) => dag.task(id, {}, () => void seen.push(id + number)))),
  );

describe.each(databases)("on $name", (database) => {
  test("a run keeps its version, and one that was queued takes the latest as it starts", async () => {
    const [world, seen] = [await createWorld(database), []];
    await world.load(version(seen, 1));
    await world.trigger();
    await world.trigger();
    await world.step();
    await world.load(version(seen, 2, ["a", "c"]));
    await world.settle();
    expect(seen).toEqual(["a1", "b1", "a2", "c2"]);
  });

  test("marking a task of a run that has not started does not hold it to an old version", async () => {
    const [world, seen] = [await createWorld(database), []];
    await world.load(version(seen, 1));
    const run = await world.trigger();
    await world.load(version(seen, 2));
    await world.mark(run, "a", "success");
    await world.settle();
    expect(seen).toEqual(["b2"]);
  });

  test.each([
    [false, ["a2", "c2"], { a: "success", b: "removed", c: "success" }],
    [true, ["a1"], { a: "success", b: "success" }],
  ])("a clear with keepVersion %s runs %j", async (keepVersion, again, states) => {
    const [world, seen] = [await createWorld(database), []];
    await world.load(version(seen, 1));
    const run = await world.trigger();
    await world.settle();
    await world.load(version(seen, 2, ["a", "c"]));
    await world.clear(run, { taskIds: ["a"], keepVersion });
    await world.settle();
    expect(seen.slice(2)).toEqual(again);
    expect(await world.states(run)).toEqual(states);
    expect(await world.tries(run, "b")).toEqual(["success"]);
  });

  test.each(["b", "b[1]"])(
    "a run ends after it moves, while %s runs, to a version that no longer maps it",
    async (held) => {
      const [world, seen] = [await createWorld(database), []];
      await world.load(
        dagOf({}, (dag) => [
          dag.task("a", {}, () => {}),
          dag.task("b", { n: each([1, 2]) }, () => {}),
        ]),
      );
      const run = await world.trigger();
      await world.settle((attempt) => nameOf(attempt) === held);
      await world.load(version(seen, 2));
      await world.clear(run, { taskIds: ["a"] });
      await world.settle();
      expect(seen).toEqual(["a2", "b2"]);
      expect(await world.stateOf(run)).toBe("success");
    },
  );

  test.each([
    ["deleted", (world) => world.deleteFile()],
    ["broken", (world) => world.breakFile()],
  ])(
    "a %s file keeps its history and its run under way, and goes on once it is back",
    async (_, spoil) => {
      const [world, seen] = [await createWorld(database), []];
      const daily = { schedule: "@daily", catchup: true, startDate: "2024-01-09" };
      await world.load(version(seen, 1, undefined, daily));
      await world.step();
      await spoil(world);
      world.pass("1d");
      await world.settle();
      expect(await world.runs()).toMatchObject([{ state: "success" }]);
      await expect(world.trigger()).rejects.toMatchObject({ code: "dag/not-loaded" });

      await world.load(version(seen, 2, undefined, daily));
      await world.settle();
      expect(seen).toEqual(["a1", "b1", "a2", "b2"]);
    },
  );
});
