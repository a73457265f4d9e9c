import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, neverDone } from "./world.ts";

const many = (count) => Array.from({ length: count }, (_, index) => index);
const nothing = () => {};
const dagIdOf = (attempt) => attempt.request.run.dagId;
const sensors = (dag, count, options) =>
  many(count).map((index) => dag.add(`s${index}`, neverDone, { pokeEvery: "1s" }, options));
const tasks = (dag, count, options, body = nothing) =>
  many(count).map((index) => dag.task(`t${index}`, {}, body, options));

/** Lets the oldest attempt take a second and end, so many times. Gives the attempts that began meanwhile. */
async function turn(world, times) {
  const before = world.started.length;
  for (let left = times; left > 0; left--) {
    world.pass("1s");
    await world.step(world.running[0] ? [await world.perform(world.running[0])] : []);
  }
  return world.started.slice(before);
}

describe.each(databases)("on $name", (database) => {
  /** For rules that no query has a part in. */
  const once = test.runIf(database.name === "SQLite");

  /** Runs of `floods` that are under way, and the DAG "new" that is yet to be triggered. */
  async function flooded(parallelism, ...floods) {
    const world = await createWorld(database);
    world.parallelism = parallelism;
    await world.load(...floods, dagOf({ id: "new" }));
    for (const { id } of floods) await world.trigger(id);
    await world.step();
    return world;
  }

  test("sensors leave the last slot to new work, before their first pokes and after", async () => {
    const world = await flooded(
      4,
      dagOf({}, (dag) => sensors(dag, 20, { priority: 5 })),
    );
    for (const pokes of [0, 25]) {
      await turn(world, pokes);
      await world.trigger("new");
      await world.step();
      expect(world.running.map(dagIdOf)).toEqual(["d", "d", "d", "new"]);
      await world.finish("a");
    }
  });

  test.each([
    [
      "tasks",
      (dag) =>
        sensors(dag, 15, {}).concat(
          dag.add("urgent", neverDone, { pokeEvery: "1s" }, { priority: 9 }),
        ),
      16,
    ],
    [
      "the items of a map",
      (dag) => dag.add("m", neverDone, { pokeEvery: "1s", n: each(many(200)) }),
      200,
    ],
  ])("every sensor gets its turn, among %s", async (_, build, count) => {
    const world = await flooded(Math.ceil(count / 8), dagOf({}, build));
    for (let round = 0; round < 16; round++) {
      world.pass("1s");
      await world.step(await Promise.all(world.running.map((attempt) => world.perform(attempt))));
    }
    const names = world.started.map(nameOf);
    const times = [...new Set(names)].map((name) => names.filter((one) => one === name).length);
    expect(times.length).toBeGreaterThanOrEqual(count);
    expect(Math.max(...times) - Math.min(...times)).toBeLessThanOrEqual(1);
  });

  once("in one slot, sensors and the tasks of their own DAG take turns", async () => {
    const world = await flooded(
      1,
      dagOf({}, (dag) => [sensors(dag, 10), tasks(dag, 10)]),
    );
    await turn(world, 5);
    expect(world.started.map(nameOf)).toEqual(["s0", "t0", "s1", "t1", "s2", "t2"]);
  });

  test("the sensors of more DAGs than one search visits hold back no task, and each gets its turn", async () => {
    const world = await flooded(
      1,
      ...many(20).map((n) => dagOf({ id: `d${n}` }, (dag) => sensors(dag, 1))),
    );
    await world.trigger("new");
    const began = await turn(world, 20);
    expect(dagIdOf(began[0])).toBe("new");
    expect(new Set(world.started.map(dagIdOf)).size).toBe(21);
  });

  once.each([
    ["a wide map", (dag) => dag.task("m", { n: each(many(300)) }, nothing), 1],
    ["many tasks", (dag) => tasks(dag, 40), 1],
    ["retries", (dag) => tasks(dag, 10, { retries: 100, retryDelay: "0s" }, fail), 1],
    [
      "a map with a high priority",
      (dag) => dag.task("m", { n: each(many(300)) }, nothing, { priority: 9 }),
      8,
    ],
  ])("%s lets another DAG in", async (_, build, slotsUntil) => {
    const world = await flooded(3, dagOf({}, build));
    await turn(world, 3);
    await world.trigger("new");
    expect((await turn(world, 8)).map(dagIdOf).indexOf("new")).toBe(slotsUntil - 1);
  });

  once("a DAG is found behind more busy DAGs than one search visits", async () => {
    const world = await flooded(
      1,
      ...many(20).map((n) => dagOf({ id: `d${n}` }, (dag) => tasks(dag, 5))),
    );
    await world.trigger("new");
    expect((await turn(world, 25)).map(dagIdOf)).toContain("new");
  });

  once("DAGs of equal priority share the slots evenly", async () => {
    const world = await flooded(
      6,
      dagOf({}, (dag) => tasks(dag, 30)),
    );
    await world.load(dagOf({ id: "e" }, (dag) => tasks(dag, 30)));
    await world.trigger("e");
    await turn(world, 8);
    expect(
      world.running
        .map(dagIdOf)
        .sort((a, b) => a.localeCompare(b))
        .join(""),
    ).toBe("dddeee");
  });

  test("priority goes first across DAGs, and a backfill's tasks come last whatever theirs", async () => {
    const world = await createWorld(database);
    world.parallelism = 0;
    await world.load(
      dagOf({ schedule: "@daily", startDate: "2024-01-01", pausedOnCreation: true }, (dag) =>
        tasks(dag, 1, { priority: 9 }),
      ),
      dagOf({ id: "low" }, (dag) => tasks(dag, 9)),
      dagOf({ id: "top" }, (dag) => tasks(dag, 3, { priority: 1 })),
    );
    await world.backfill("2024-01-01", "2024-01-01");
    for (const id of ["low", "top"]) await world.trigger(id);
    await world.step();
    world.parallelism = 1;
    await world.settle();
    expect(world.started.map(dagIdOf)).toEqual([
      ...Array(3).fill("top"),
      ...Array(9).fill("low"),
      "d",
    ]);
  });

  test("a flood of callbacks leaves a child for another DAG's alert", async () => {
    const alerting = (id, count) =>
      dagOf({ id }, (dag) => tasks(dag, count, { onFailure() {} }, fail));
    const world = await flooded(64, alerting("d", 30), alerting("e", 1));
    const reports = await Promise.all(world.running.map((attempt) => world.perform(attempt)));
    await world.step(reports.filter(({ attempt }) => dagIdOf(attempt) === "d"));
    expect(world.running.filter((attempt) => dagIdOf(attempt) === "d")).toHaveLength(3);
    await world.step(reports.filter(({ attempt }) => dagIdOf(attempt) === "e"));
    expect(world.running.map(dagIdOf)).toContain("e");
  });
});
