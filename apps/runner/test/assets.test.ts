import { asset, each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail } from "./world.ts";

const assets = { x: asset("test://x"), y: asset("test://y") };
const producer = (id, work = () => {}, inputs = {}) =>
  dagOf({ id, schedule: "@daily", pausedOnCreation: true }, (dag) =>
    dag.task("make", inputs, work, { outlets: [assets[id]] }),
  );
const isConsumer = (attempt) => attempt.request.run.dagId === "d";

describe.each(databases)("on $name", (database) => {
  async function consuming(schedule, ...others) {
    const world = await createWorld(database);
    await world.load(producer("x"), producer("y"), dagOf({ schedule }), ...others);
    /** Updates the asset for that day of January. */
    const update = async (id, day, isHeld) => {
      const run = await world.trigger(id, { date: Date.UTC(2024, 0, day) });
      await world.settle(isHeld);
      return run;
    };
    return { world, update };
  }

  test("a DAG runs once each of its assets was updated, and spans their intervals", async () => {
    const { world, update } = await consuming([assets.x, assets.y]);
    await update("x", 1);
    await update("x", 2);
    expect(await world.runs()).toEqual([]);
    await update("y", 3);
    await update("y", 4);
    expect(await world.spans()).toEqual(["01-01T00:00/01-04T00:00"]);
    await update("x", 5);
    expect(await world.spans()).toEqual(["01-01T00:00/01-04T00:00", "01-04T00:00/01-06T00:00"]);
  });

  test("each consumer gets each update", async () => {
    const { world, update } = await consuming([assets.x], dagOf({ id: "e", schedule: [assets.x] }));
    await update("x", 1);
    expect([await world.spans("d"), await world.spans("e")]).toEqual([
      ["01-01T00:00/01-02T00:00"],
      ["01-01T00:00/01-02T00:00"],
    ]);
  });

  test("updates that arrive while the DAG is busy gather for a later run", async () => {
    const { world, update } = await consuming([assets.x]);
    for (const day of [1, 2, 3, 4]) await update("x", day, isConsumer);
    await world.settle();
    expect(await world.spans()).toEqual([
      "01-01T00:00/01-02T00:00",
      "01-02T00:00/01-03T00:00",
      "01-03T00:00/01-05T00:00",
    ]);
  });

  test("updates outlast a pause, an edit and a cleaning, and used ones do not come back", async () => {
    const { world, update } = await consuming([assets.x]);
    await update("x", 1);
    await world.pause(true);
    await update("x", 2);
    await world.load(dagOf({ schedule: [assets.x] }));
    await world.clean();
    await world.pause(false);
    await world.settle();
    expect(await world.spans()).toEqual(["01-02T00:00/01-03T00:00"]);
  });

  test.each([
    ["a failure", producer("x", fail), 0],
    ["a skip", producer("x", (_, ctx) => ctx.skip("No data.")), 0],
    ["a map of three", producer("x", () => {}, { n: each([1, 2, 3]) }), 1],
  ])("%s updates the asset as often as it should", async (_, dag, count) => {
    const { world, update } = await consuming([assets.x], dag);
    await update("x", 1);
    expect(await world.runs()).toHaveLength(count);
  });

  test("a report that is handed in twice updates the asset once", async () => {
    const { world, update } = await consuming([assets.x]);
    await update("x", 1, () => true);
    const report = await world.perform(world.running[0]);
    for (let times = 0; times < 2; times++) {
      await world.step([report]);
      await world.settle();
    }
    expect(await world.runs()).toHaveLength(1);
  });
});
