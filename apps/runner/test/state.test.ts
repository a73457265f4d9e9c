import { each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { editRun } from "../src/actions/runs.ts";
import { resetState, restoreState, setState } from "../src/actions/state.ts";
import { UNPAGED } from "../src/paging.ts";
import { viewState, viewStateHistory } from "../src/views/state.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, runNameOf, tester } from "./world.ts";

/** "count" adds one to the state, and "load" follows it. Both note what they read. */
async function counter(database, config = {}) {
  const world = await createWorld(database);
  const script = { reads: [], isBroken: false };
  const count = async (_, ctx) => {
    const n = (await ctx.state.get("n")) ?? 0;
    script.reads.push(n);
    await ctx.state.set("n", n + 1);
  };
  await world.load(
    dagOf(config, (dag) =>
      dag.chain(
        dag.task("count", {}, count),
        dag.task("load", {}, () => (script.isBroken ? fail() : undefined)),
      ),
    ),
  );
  return Object.assign(script, helpers(world));
}

function helpers(world) {
  return {
    world,
    run: async (options?) => {
      const run = await world.trigger("d", options);
      await world.settle();
      world.pass("1s");
      return run;
    },
    async rerun(run, request?) {
      await world.clear(run, request);
      await world.settle();
    },
    state: async () =>
      Object.fromEntries(
        (await viewState(world.runner, "d", UNPAGED)).items.map(({ key, value }) => [key, value]),
      ),
    history: async () => (await viewStateHistory(world.runner, { dagId: "d" }, UNPAGED)).items,
    why: (run) => viewWhy(world.runner, { dagId: "d", runOrDate: run.run_id }),
  };
}

const dayOf = (day) => ({ start: Date.parse(day), end: Date.parse(day) + 86_400_000 });
const isLoad = (attempt) => nameOf(attempt) === "load";

describe.each(databases)("on $name", (database) => {
  test("the state moves with a run's success, and a failed load repeats its window", async () => {
    const dag = await counter(database);
    await dag.run();
    dag.isBroken = true;
    const failed = await dag.run();
    expect(await dag.state()).toEqual({ n: 1 });

    dag.isBroken = false;
    await dag.world.clear(failed, { onlyFailed: true });
    await dag.world.settle(isLoad);
    expect(await dag.state()).toEqual({ n: 1 });
    await dag.world.settle();
    expect(await dag.state()).toEqual({ n: 2 });

    await dag.rerun(failed, { taskIds: ["load"] });
    expect(await dag.history()).toHaveLength(2);
    await dag.rerun(failed);
    expect([dag.reads, await dag.state()]).toEqual([[0, 1, 1], { n: 2 }]);
  });

  test("a rerun of an older run reads its own value, also after cleaning, and moves nothing", async () => {
    const dag = await counter(database);
    await dag.run();
    await dag.run();
    const third = await dag.run();
    await dag.run();
    await dag.run();
    const before = dag.world.now();
    dag.world.pass("1s");
    await dag.rerun(third);
    await dag.world.clean({ before });
    expect((await dag.history()).map(({ value }) => value)).toEqual([5, 2]);
    await dag.rerun(third);
    expect([dag.reads.slice(5), await dag.state()]).toEqual([[2, 2], { n: 5 }]);
    expect((await dag.why(third)).sentence).toContain("a later run has gone on");

    await dag.world.clean();
    await dag.run();
    expect(await dag.state()).toEqual({ n: 6 });
  });

  test("backfills, runs for an earlier date and marks do not move it", async () => {
    const dag = await counter(database, { schedule: "@daily" });
    const { world } = dag;
    await world.settle();
    await world.backfill(Date.parse("2024-01-02"), Date.parse("2024-01-03"));
    await world.settle();
    await dag.run({ interval: dayOf("2024-01-05") });

    const markedRun = await world.trigger();
    await world.settle(isLoad);
    await editRun(world.runner, tester, runNameOf(markedRun), { state: "success" });
    await world.settle();
    dag.isBroken = true;
    const markedTask = await dag.run();
    await world.mark(markedTask, "load", "success");
    await world.settle();

    expect(new Set((await world.runs()).map(({ state }) => state))).toEqual(new Set(["success"]));
    expect([dag.reads, await dag.state()]).toEqual([[0, 1, 1, 1, 1, 1], { n: 1 }]);
    for (const run of [markedRun, markedTask])
      expect((await dag.why(run)).sentence).toContain("marked by hand");
  });

  test("overlapping runs take turns in their order, with no slot and no try lost", async () => {
    const dag = await counter(database, { maxActiveRuns: 4 });
    const { world } = dag;
    const runs = [];
    for (let count = 0; count < 4; count++) runs.push(await world.trigger());
    await world.step();
    world.running.reverse();
    expect(await world.settle(isLoad)).toBe(Infinity);
    expect(world.names()).toEqual(["load"]);
    expect(await dag.why(runs[2])).toMatchObject({
      kind: "state-in-use",
      text: expect.stringContaining(`"${runs[1].run_id}"`),
    });

    await world.cancel(runs[1]);
    await world.settle();
    expect([dag.reads, await dag.state()]).toEqual([[0, 1, 2], { n: 3 }]);
    expect(await world.tries(runs[3], "count")).toEqual(["success"]);
  });

  test("a wait for a run that ends before the wait is stored is no wait", async () => {
    const { world, state } = await counter(database, { maxActiveRuns: 2 });
    const first = await world.trigger();
    await world.trigger();
    await world.step();
    const stopped = await world.perform(world.running.find(({ key }) => key.run !== first.id));
    await world.settle((attempt) => attempt === stopped.attempt);
    await world.step([stopped]);
    await world.settle();
    expect(await state()).toEqual({ n: 2 });
  });

  test("a rerun does not wait for the later run that depends on it", async () => {
    const world = await createWorld(database);
    let isBroken = true;
    const config = { schedule: "@daily", startDate: "2024-01-08", catchup: true, maxActiveRuns: 2 };
    const build = (dag) => {
      const gate = dag.task("gate", {}, (_, { ds }) => (isBroken && ds.endsWith("8") ? fail() : 1));
      const read = dag.task("read", { gate }, (_, ctx) => ctx.state.get("n"));
      dag.task("load", { read }, () => {}, { dependsOnPast: true });
    };
    await world.load(dagOf(config, build));
    await world.settle();
    isBroken = false;
    await helpers(world).rerun((await world.runs())[0]);
    expect((await world.runs()).map(({ state }) => state)).toEqual(["success", "success"]);
  });

  test("a run for an ended day moves the state after one for the present moment", async () => {
    const dag = await counter(database);
    await dag.run();
    await dag.run({ interval: dayOf("2024-01-09") });
    expect(await dag.state()).toEqual({ n: 2 });
  });

  test("runs that only set do not wait, and the later one's value stays", async () => {
    const world = await createWorld(database);
    const set = (_, ctx) => ctx.state.set("by", ctx.runId);
    await world.load(dagOf({ maxActiveRuns: 2 }, (dag) => dag.task("a", {}, set)));
    const first = await world.trigger("d", { runId: "first" });
    await world.trigger("d", { runId: "second" });
    await world.settle(({ key }) => key.run === first.id);
    await world.settle();
    expect(await helpers(world).state()).toEqual({ by: "second" });
  });

  test("a change by hand wins over a run under way, and can be taken back", async () => {
    const dag = await counter(database);
    const { world } = dag;
    await dag.run();
    await world.trigger();
    await world.settle(isLoad);
    await setState(world.runner, tester, { dagId: "d", key: "n", value: 40 });
    await world.settle();
    await dag.run();
    expect(await dag.state()).toEqual({ n: 41 });

    expect(await resetState(world.runner, tester, "d")).toEqual(["n"]);
    await dag.run();
    const history = await dag.history();
    expect(history.map(({ value, username }) => [value, username])).toEqual([
      [1, null],
      [null, "test"],
      [41, null],
      [40, "test"],
      [1, null],
    ]);
    await restoreState(world.runner, tester, "d", history[2].change_id);
    expect(await dag.state()).toEqual({ n: 41 });
  });

  test("sets of a failed, lost or cleared try are dropped, and items may not race", async () => {
    const world = await createWorld(database);
    const { run, state } = helpers(world);
    const set = async (_, ctx) => {
      await ctx.state.set(`try${ctx.tryNumber}`, 1);
      if (ctx.tryNumber === 1) fail();
    };
    await world.load(dagOf({}, (dag) => dag.task("a", {}, set, { retries: 2, retryDelay: "0s" })));
    const first = await world.trigger();
    await world.step();
    await world.finish("a");
    await world.perform(world.running[0]);
    await world.crash();
    await world.step();
    await world.perform(world.running[0]);
    await world.clear(first);
    await world.settle();
    expect(await state()).toEqual({ try4: 1 });

    const race = ({ n }, ctx) => ctx.state.set("n", n);
    await world.load(dagOf({}, (dag) => dag.task("a", { n: each([1, 1, 2]) }, race)));
    expect(await world.states(await run())).toMatchObject({ "a[1]": "success", "a[2]": "failed" });
  });

  test("the previous success stays the same for a run, and outlives cleaning", async () => {
    const world = await createWorld(database);
    const seen = [];
    let broken = "2024-01-08";
    const note = async (_, ctx) => {
      const previous = await ctx.previousSuccess();
      seen.push(`${ctx.ds.slice(8)} after ${previous?.dataIntervalStart.getUTCDate()}`);
      if (ctx.ds === broken) fail();
    };
    const config = { schedule: "@daily", startDate: "2024-01-07", catchup: true };
    await world.load(dagOf(config, (dag) => dag.task("a", {}, note)));
    await world.settle();
    broken = "";
    for (const run of (await world.runs()).slice(1)) await helpers(world).rerun(run);
    await world.clean();
    world.pass("1d");
    await world.settle();
    expect(seen).toEqual([
      "07 after undefined",
      "08 after 7",
      "09 after 7",
      "08 after 7",
      "09 after 7",
      "10 after 9",
    ]);
  });
});
