import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, isTry, nameOf } from "./world.ts";

const range = (length) => Array.from({ length }, (_, index) => index);
const mapOf = (dag, id, width, options) =>
  dag.task(id, { n: each(range(width)) }, ({ n }) => n, options);
const countOf = (world, prefix) => world.names().filter((name) => name.startsWith(prefix)).length;

describe.each(databases)("on $name", (database) => {
  test("an idle pool fills at once and stays full while a busy one drains", async () => {
    const world = await createWorld(database);
    for (const pool of ["a", "b"]) await world.pool(pool, 20);
    await world.load(
      dagOf({}, (dag) => {
        for (const n of range(1000)) dag.task(`a${n}`, {}, () => {}, { pool: "a", priority: 10 });
        for (const n of range(100)) dag.task(`b${n}`, {}, () => {}, { pool: "b" });
      }),
    );
    await world.trigger();
    await world.step();
    for (let ended = 0; ended < 80; ended++) {
      expect([countOf(world, "a"), countOf(world, "b")]).toEqual([20, 20]);
      for (const pool of ["a", "a", "b"])
        await world.finish(world.names().find((name) => name.startsWith(pool)));
    }
  });

  test("higher priority goes first, then the order of arrival", async () => {
    const world = await createWorld(database);
    world.parallelism = 1;
    const priorities = { low: -1, early: 0, high: 5, late: 0 };
    await world.load(
      dagOf({}, (dag) => {
        for (const [id, priority] of Object.entries(priorities))
          dag.task(id, {}, () => {}, { priority });
      }),
    );
    await world.trigger();
    await world.settle();
    expect(world.started.map(nameOf)).toEqual(["high", "early", "late", "low"]);
  });

  test("a pool that is missing or has no slots holds its tasks until it is set", async () => {
    const world = await createWorld(database);
    await world.load(
      dagOf({}, (dag) => [
        mapOf(dag, "m", 5, { pool: "api", priority: 1 }),
        dag.task("other", {}, () => {}),
      ]),
    );
    await world.trigger();
    await world.settle(isTry);
    await world.pool("api", 0);
    await world.settle(isTry);
    expect(world.names()).toEqual(["other"]);

    await world.pool("api", 3);
    await world.settle(isTry);
    expect(countOf(world, "m")).toBe(3);
    await world.pool("api", 1);
    await world.finish("m[0]");
    expect(countOf(world, "m")).toBe(2);
  });

  test("maxActiveTasks counts across runs, and holds back no other DAG", async () => {
    const world = await createWorld(database);
    world.parallelism = 4;
    const capped = { maxActiveRuns: 2, maxActiveTasks: 3 };
    await world.load(
      dagOf(capped, (dag) => range(2).map((n) => dag.task(`t${n}`, {}, () => {}, { priority: 9 }))),
      dagOf({ id: "other" }),
    );
    for (const dagId of ["d", "d", "other"]) await world.trigger(dagId);
    await world.step();
    expect(world.names()).toEqual(["t0", "t1", "t0", "a"]);
  });

  test("maxActiveRuns queues runs in order, and holds back no other DAG", async () => {
    const world = await createWorld(database);
    await world.load(dagOf({ maxActiveRuns: 2 }), dagOf({ id: "other" }));
    for (const dagId of ["d", "d", "d", "d", "other"]) await world.trigger(dagId);
    await world.step();
    expect(world.running).toHaveLength(3);
    await world.step([
      await world.perform(world.running.find((attempt) => attempt.request.run.dagId === "d")),
    ]);
    expect((await world.runs()).map((run) => run.state)).toEqual([
      "success",
      "running",
      "running",
      "queued",
    ]);
  });

  test("a map keeps to its concurrency to the end, and gives its results in order", async () => {
    const world = await createWorld(database);
    let results;
    await world.load(
      dagOf({}, (dag) =>
        dag.task(
          "sum",
          { all: mapOf(dag, "m", 300, { concurrency: 7 }) },
          ({ all }) => void (results = all),
        ),
      ),
    );
    await world.trigger();
    const widths = new Set();
    await world.settle(() => void widths.add(countOf(world, "m[")));
    expect(Math.max(...widths)).toBe(7);
    expect(results).toEqual(range(300));
  });

  test("many maps at their concurrency hold back no other work", async () => {
    const world = await createWorld(database);
    world.parallelism = 256;
    await world.load(
      dagOf({}, (dag) => range(12).map((n) => mapOf(dag, `m${n}`, 130, { concurrency: 1 }))),
      dagOf({ id: "other" }),
    );
    await world.trigger();
    await world.settle(isTry);
    await world.trigger("other");
    await world.step();
    expect(world.names()).toEqual([...range(12).map((n) => `m${n}[0]`), "a"]);
  });

  test("two maps over nothing succeed every time, and start no instance", async () => {
    const world = await createWorld(database);
    await world.load(
      dagOf({ maxActiveRuns: 8 }, (dag) => {
        const first = dag.task("first", { n: each(dag.task("list", {}, () => [])) }, () => 1);
        dag.task("second", { n: each(first) }, () => 2);
      }),
    );
    for (const _ of range(50)) await world.trigger();
    await world.settle();

    const runs = await world.runs();
    expect(runs.map((run) => run.state)).toEqual(Array(50).fill("success"));
    for (const run of runs)
      expect(await world.states(run)).toEqual({
        list: "success",
        first: "success",
        second: "success",
      });
    expect(new Set(world.started.filter(isTry).map(nameOf))).toEqual(new Set(["list"]));
  });
});
