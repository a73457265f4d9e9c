import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { viewPool } from "../src/views/pools.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, isTry, nameOf } from "./world.ts";

const mapOf = (id, width, options) =>
  dagOf({ id }, (dag) =>
    dag.task(id, { n: each(Array(width).fill(0)) }, () => {}, { pool: "p", ...options }),
  );
const single = (id, options) =>
  dagOf({ id }, (dag) => dag.task(id, {}, () => {}, { pool: "p", ...options }));
const slotsHeld = (world, slots) =>
  world.running.reduce((sum, { key }) => sum + slots[key.task_id], 0);

async function setUp(database, ...dags) {
  const world = await createWorld(database);
  await world.pool("p", 4);
  await world.load(...dags);
  const runs = {};
  for (const { id } of dags) {
    runs[id] = await world.trigger(id);
    await world.settle(isTry);
  }
  return { world, why: (dagId) => viewWhy(world.runner, { dagId, runOrDate: runs[dagId].run_id }) };
}

describe.each(databases)("a task of several slots on %s", (database) => {
  test.each([0, 5])(
    "gets them within a few turns from a stream of small tasks of priority %i",
    async (priority) => {
      const { world, why } = await setUp(
        database,
        mapOf("small", 40, { priority }),
        single("wide", { poolSlots: 4 }),
      );
      const kinds = new Set();
      for (let turn = 0; turn < 8 && !world.names().includes("wide"); turn++) {
        await world.finish(nameOf(world.running[0]));
        kinds.add((await why("wide")).kind);
      }
      expect(world.names()).toEqual(["wide"]);
      expect(kinds).toContain("pool-short");
      expect(await viewPool(world.runner, "p")).toMatchObject({ occupied_slots: 4, open_slots: 0 });
    },
  );

  test("takes turns with small ones, and the pool is never over its slots", async () => {
    const { world } = await setUp(database, mapOf("wide", 20, { poolSlots: 2 }), mapOf("small", 3));
    for (let turn = 0; turn < 10; turn++) {
      await world.finish(nameOf(world.running[0]));
      await world.settle(isTry);
      expect(slotsHeld(world, { wide: 2, small: 1 })).toBeLessThanOrEqual(4);
    }
    expect(world.started.map(nameOf)).toContain("small[2]");
  });

  test("keeps free slots from a small task, which says so", async () => {
    const { world, why } = await setUp(
      database,
      single("first"),
      single("wide", { poolSlots: 4 }),
      single("small"),
    );
    expect(world.names()).toEqual(["first"]);
    expect(await why("small")).toMatchObject({
      kind: "pool-kept",
      text: expect.stringContaining("wide.wide"),
    });
  });

  test("keeps none while its own concurrency holds it back", async () => {
    const { world } = await setUp(
      database,
      mapOf("wide", 2, { poolSlots: 3, concurrency: 1 }),
      single("small"),
    );
    expect(world.names()).toEqual(["wide[0]", "small"]);
  });

  test("that its pool is too small for is named, holds nothing back, and starts once the pool grows", async () => {
    const { world, why } = await setUp(
      database,
      single("wide", { poolSlots: 5, priority: 9 }),
      single("small"),
    );
    expect(world.names()).toEqual(["small"]);
    expect(await why("wide")).toMatchObject({
      kind: "pool-too-small",
      remedy: { command: "millrace pools set p 5" },
    });
    await world.pool("p", 5);
    await world.finish("small");
    expect(world.names()).toEqual(["wide"]);
  });
});
