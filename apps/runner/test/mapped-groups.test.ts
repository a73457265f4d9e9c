import { defineDag, each } from "@millrace/core";
import { decodeValue } from "@millrace/core/engine";
import { describe, expect, test } from "vitest";
import { previewClear } from "../src/runs/clear-plan.ts";
import { findDag } from "../src/store/queries/dags.ts";
import { readStoredResult } from "../src/store/queries/results.ts";
import { getRun } from "../src/store/queries/runs.ts";
import { viewTaskPage } from "../src/views/run-page.ts";
import { whyTask } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, runNameOf } from "./world.ts";

/** Takes names through g.a, g.b and g.c. A task fails while `broken` has its name, such as "g.a[1]". */
function chainOf(names, { broken = new Set(), read = (result) => result, b = {} } = {}) {
  const step = ({ text }, { taskId, mapIndex }) =>
    broken.has(`${taskId}[${mapIndex}]`) ? fail() : `${text}${taskId.at(-1)}`;
  return dagOf({}, (dag) => {
    const list = dag.task("list", {}, () => [...names]);
    const { result } = dag.mapGroup("g", { text: each(list) }, (group, { text }) =>
      ["a", "b", "c"].reduce(
        (text, id) => group.task(id, { text }, step, id === "b" ? b : {}),
        text,
      ),
    );
    dag.task("sum", { all: read(result) }, ({ all }) => all);
  });
}

describe.each(databases)("a mapped group on $name", (database) => {
  async function start(dag, held = []) {
    const world = await createWorld(database);
    await world.load(dag);
    const run = await world.trigger();
    await world.settle((attempt) => held.includes(nameOf(attempt)));
    return {
      world,
      run,
      sum: async () => decodeValue((await readStoredResult(world.store.db, run.id, "sum")).value),
      /** Does the change, and lists the tasks that then run. */
      rerunBy: async (change) => {
        const before = world.started.length;
        await change();
        await world.settle();
        return world.started
          .slice(before)
          .map(nameOf)
          .sort((a, b) => (a < b ? -1 : 1));
      },
      why: async (taskId, mapIndex) => {
        const { db } = world.store;
        const subject = [await findDag(db, "d"), await getRun(db, run.id), { taskId, mapIndex }];
        return (await whyTask(world.store, ...subject, world.now())).text;
      },
    };
  }

  test("takes an item to its end while another is in its first task", async () => {
    const { world, run, sum, why } = await start(chainOf(["x", "y"]), ["g.a[0]"]);
    expect(await world.states(run)).toMatchObject({
      "g.b[0]": "pending",
      "g.c[1]": "success",
      sum: "pending",
    });
    expect(await why("g.b", 0)).toContain('waits for "g.a[0]" (running)');
    const page = await viewTaskPage(world.runner, {
      ...runNameOf(run),
      taskId: "g.c",
      mapIndex: 1,
    });
    expect(page.item_input).toEqual({ text: "y" });
    await world.settle();
    expect(await sum()).toEqual(["xabc", "yabc"]);
  });

  test("finishes items before it starts more, when slots are short", async () => {
    const world = await createWorld(database);
    world.parallelism = 1;
    await world.load(chainOf(["x", "y"]));
    await world.trigger();
    await world.settle();
    expect(world.started.map(nameOf).join(" ")).toBe(
      "list g g.a[0] g.b[0] g.c[0] g.a[1] g.b[1] g.c[1] sum",
    );
  });

  test("keeps only a window of items ready behind a narrow task", async () => {
    const names = Array.from({ length: 200 }, String);
    const { world, run } = await start(chainOf(names, { b: { concurrency: 1 } }), ["g.b[0]"]);
    const states = Object.entries(await world.states(run));
    const count = (id, state) =>
      states.filter((one) => one[0].startsWith(`${id}[`) && one[1] === state).length;
    expect(count("g.a", "success")).toBe(200);
    expect(count("g.b", "running")).toBe(1);
    expect(count("g.b", "scheduled")).toBeLessThanOrEqual(128);
  });

  test("reruns only a cleared item's downstream, and what follows the group", async () => {
    const { world, run, rerunBy, sum } = await start(chainOf(["x", "y", "z"]));
    const request = { taskIds: ["g.b"], mapIndex: 1, downstream: true };
    const listed = await previewClear(world.store, await getRun(world.store.db, run.id), request);
    expect(listed.map(({ taskId, mapIndex }) => `${taskId} ${mapIndex}`)).toEqual([
      "g.b 1",
      "g.c 1",
      "sum -1",
    ]);
    expect(await rerunBy(() => world.clear(run, request))).toEqual(["g.b[1]", "g.c[1]", "sum"]);
    expect(await rerunBy(() => world.clear(run, { taskIds: ["g.b"], mapIndex: 2 }))).toEqual([
      "g.b[2]",
    ]);
    expect(await rerunBy(() => world.clear(run, { taskIds: ["g"], mapIndex: 0 }))).toEqual([
      "g.a[0]",
      "g.b[0]",
      "g.c[0]",
    ]);
    expect([await world.stateOf(run), await sum()]).toEqual(["success", ["xabc", "yabc", "zabc"]]);
  });

  test.each([
    [{ onlyFailed: true }],
    [{ taskIds: ["g.a"] }],
    [{ taskIds: ["g.a"], downstream: true }],
    [{ taskIds: ["g.a"], mapIndex: 1 }],
    [{ taskIds: ["g"] }],
  ])("goes on with the failed item after the clear %j", async (request) => {
    const broken = new Set(["g.a[1]"]);
    const { world, run, rerunBy, sum, why } = await start(chainOf(["x", "y"], { broken }));
    expect(await world.stateOf(run)).toBe("failed");
    expect(await why("g.b")).toContain('"g.b[1]" did not run because of "g.a[1]" (failed)');
    broken.clear();
    expect(await rerunBy(() => world.clear(run, request))).toEqual([
      "g.a[1]",
      "g.b[1]",
      "g.c[1]",
      "sum",
    ]);
    expect([await world.stateOf(run), await sum()]).toEqual(["success", ["xabc", "yabc"]]);
  });

  test("stops the item that runs on a cleared value, and no other", async () => {
    const { world, run, rerunBy } = await start(chainOf(["x", "y"]), ["g.b[0]", "g.b[1]"]);
    await world.clear(run, { taskIds: ["g.a"], mapIndex: 0 });
    expect(await world.states(run)).toMatchObject({ "g.b[0]": "pending", "g.b[1]": "running" });
    expect(await rerunBy(() => {})).toEqual(["g.a[0]", "g.b[0]", "g.c[0]", "g.c[1]", "sum"]);
  });

  test("follows a mark along its item", async () => {
    const { world, run } = await start(chainOf(["x", "y"], { broken: new Set(["g.a[1]"]) }));
    await world.mark(run, "g.a", "skipped", 1);
    await world.settle();
    expect(await world.states(run)).toMatchObject({
      "g.c[0]": "success",
      "g.c[1]": "skipped",
      sum: "skipped",
    });
  });

  test("gives all its tasks the new list when its head runs again", async () => {
    const names = ["x", "y", "z"];
    const { world, run, rerunBy, sum } = await start(chainOf(names));
    names.splice(0, 3, "new");
    await rerunBy(() => world.clear(run, { taskIds: ["list"], downstream: true }));
    expect(await sum()).toEqual(["newabc"]);
    expect(await rerunBy(() => world.clear(run, { taskIds: ["g"] }))).toEqual([
      "g",
      "g.a[0]",
      "g.b[0]",
      "g.c[0]",
    ]);
  });

  test("tells a reader which items failed, and takes them in once they are mended", async () => {
    const broken = new Set(["g.b[1]"]);
    const { world, run, sum, rerunBy } = await start(
      chainOf(["x", "y"], { broken, read: (result) => result.outcomes() }),
    );
    expect([await world.stateOf(run), await sum()]).toEqual([
      "success",
      {
        succeeded: [{ index: 0, input: { text: "x" }, value: "xabc" }],
        failed: [{ index: 1, input: { text: "y" }, taskId: "g.b", error: "It broke." }],
        skipped: [],
      },
    ]);
    broken.clear();
    await rerunBy(() => world.clear(run, { taskIds: ["g.b"], downstream: true }));
    expect((await sum()).succeeded).toHaveLength(2);
  });

  test("repeats the setups that a cleared item needs, and tears down after a cancel", async () => {
    const nothing = () => {};
    const wrap = (dag, build) => {
      const up = dag.task("up", {}, nothing, { role: "setup" });
      const work = build(up);
      dag.task("down", {}, nothing, { role: "teardown", after: [up, work] });
    };
    const dag = dagOf({}, (dag) =>
      wrap(dag, (up) =>
        dag.mapGroup(
          "g",
          { n: each([1, 2]) },
          (group) => wrap(group, (up) => group.task("work", { up }, nothing)),
          { after: [up] },
        ),
      ),
    );
    const { world, run, rerunBy } = await start(dag, ["g.work[0]", "g.up[1]"]);
    expect(await rerunBy(() => world.cancel(run))).toEqual(["down", "g.down[0]"]);
    await rerunBy(() => world.clear(run));
    expect(await rerunBy(() => world.clear(run, { taskIds: ["g.work"], mapIndex: 1 }))).toEqual([
      "down",
      "g.down[1]",
      "g.up[1]",
      "g.work[1]",
      "up",
    ]);
  });

  test("waits as a whole for the same task in the previous run", async () => {
    const broken = new Set(["g.b[1]"]);
    const { world, run } = await start(chainOf(["x", "y"], { broken, b: { dependsOnPast: true } }));
    broken.clear();
    world.pass("1m");
    const next = await world.trigger();
    await world.settle();
    expect(await world.states(next)).toMatchObject({ "g.a": "success", "g.b": "pending" });
    await world.clear(run, { onlyFailed: true });
    await world.settle();
    expect([await world.stateOf(run), await world.stateOf(next)]).toEqual(["success", "success"]);
  });

  test("is skipped over an empty list where the manifest says so", async () => {
    const dag = defineDag(
      { id: "d", pausedOnCreation: false, behaviours: { emptyMap: "skipped" } },
      (dag) => {
        dag.mapGroup("g", { n: each([]) }, (group) => void group.task("a", {}, fail));
        dag.task("m", { n: each([]) }, fail);
      },
    );
    const { world, run } = await start(dag);
    expect(await world.states(run)).toEqual({ g: "skipped", "g.a": "skipped", m: "skipped" });
  });
});
