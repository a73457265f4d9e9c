// The reports and plans of one step share their statements, and each still gets its own answer.
import { Socket } from "node:net";
import { each } from "@millrace/core";
import { decodeValue } from "@millrace/core/engine";
import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, test, vi } from "vitest";
import { scheduleDueDags } from "../src/engine/timers.ts";
import { readStoredResult } from "../src/store/queries/results.ts";
import { listTries } from "../src/store/queries/tries.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, nameOf } from "./world.ts";

/** Task "a" gives its run's id, or fails if that begins with "fails". Task "b" follows it. */
const pair = dagOf({ maxActiveRuns: 64, maxActiveTasks: 64 }, (dag) => {
  const a = dag.task("a", {}, (_, { runId }) => {
    if (runId.startsWith("fails")) throw new Error(`No luck in ${runId}.`);
    return runId;
  });
  dag.task("b", { a }, () => {});
});

const performAll = ({ running, perform }) => Promise.all(running.map(perform));

describe.each(databases)("on $name", (database) => {
  async function started(runIds) {
    const world = await createWorld(database);
    await world.load(pair);
    for (const runId of runIds) await world.trigger("d", { runId });
    await world.step();
    return world;
  }

  test("a step has as many statements for twelve reports as for two", async () => {
    async function statementsFor(count) {
      const world = await started(Array.from({ length: count }, (_, index) => `r${index}`));
      const reports = await performAll(world);
      const write = world.store.write.bind(world.store);
      const spies = [];
      world.store.write = (work, options) =>
        write((tx) => {
          spies.push(vi.spyOn(tx.db.getExecutor(), "executeQuery"));
          return work(tx);
        }, options);
      await world.step(reports);
      expect(world.names()).toEqual(Array(count).fill("b"));
      return spies.flatMap((spy) => spy.mock.calls).length;
    }
    const few = await statementsFor(2);
    expect(few).toBeGreaterThan(5);
    expect(await statementsFor(12)).toBe(few);
  });

  test.runIf(database.name === "Postgres")(
    "a step sends as often for twelve reports as for one",
    async () => {
      // The first write that seals a value also names the store's key.
      const world = await started(["first"]);
      await world.settle();
      async function sendsFor(count) {
        for (let index = 0; index < count; index++)
          await world.trigger("d", { runId: `r${index}-of-${count}` });
        await world.step();
        const reports = await performAll(world);
        const spy = vi.spyOn(Socket.prototype, "_writev");
        await world.step(reports);
        const sends = spy.mock.contexts.filter((socket) => socket.remotePort).length;
        spy.mockRestore();
        expect(world.names()).toEqual(Array(count).fill("b"));
        await world.settle();
        return sends;
      }
      // Two of the eight are for this world's heartbeat and for the lock of the DAG's limit.
      expect([await sendsFor(1), await sendsFor(12)]).toEqual([8, 8]);
    },
  );

  test("any mix of reports leaves each task its own state, result and error", async () => {
    const kinds = fc.array(fc.constantFrom("works", "works", "fails", "marked"), {
      minLength: 1,
      maxLength: 30,
      size: "max",
    });
    const property = fc.asyncProperty(kinds, async (mix) => {
      const world = await started(mix.map((kind, index) => `${kind}-${index}`));
      const { db } = world.store;
      const runs = await world.runs();
      const reports = await performAll(world);
      for (const run of runs)
        if (run.run_id.startsWith("marked")) await world.mark(run, "a", "failed");
      await world.step(reports);

      for (const [index, run] of runs.entries()) {
        const works = mix[index] === "works";
        expect(await world.states(run)).toEqual(
          works ? { a: "success", b: "running" } : { a: "failed", b: "upstream_failed" },
        );
        const { value } = await readStoredResult(db, run.id, "a");
        expect(value && decodeValue(value)).toBe(works ? run.run_id : null);
        const [only, ...more] = await listTries(db, { run: run.id, task_id: "a", map_index: -1 });
        expect([only.host, only.ended_at, more]).toEqual(["test", world.now(), []]);
        expect(JSON.parse(only.error)?.message).toBe(
          mix[index] === "fails" ? `No luck in ${run.run_id}.` : undefined,
        );
      }
      const clear = sql`select id from task_instance where result not like 'sealed:%'`;
      expect((await clear.execute(db)).rows).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 4 });
  });

  test.each(["before", "after"])(
    "a late report %s that of the task's next try does not give the result",
    async (order) => {
      const world = await createWorld(database);
      const retries = { retries: 1, retryDelay: "0s" };
      await world.load(dagOf({}, (dag) => dag.task("a", {}, (_, ctx) => ctx.tryNumber, retries)));
      await world.trigger();
      await world.step();
      const [late] = await performAll(world);
      await world.crash();
      await world.step();
      const [next] = await performAll(world);
      await world.step(order === "before" ? [late, next] : [next, late]);

      const [run] = await world.runs();
      expect(decodeValue((await readStoredResult(world.store.db, run.id, "a")).value)).toBe(2);
      expect(await world.tries(run, "a")).toEqual(["failed", "success"]);
    },
  );

  test("a map wider than its window of ready items runs them all, a few at a time", async () => {
    const world = await createWorld(database);
    const items = Array.from({ length: 300 }, (_, index) => index);
    await world.load(dagOf({}, (dag) => dag.task("m", { item: each(items) }, () => {})));
    await world.trigger();
    await world.settle();
    expect(world.started.map(nameOf)).toEqual(["m", ...items.map((index) => `m[${index}]`)]);
  });

  test("a step that is over time has scheduled small DAGs together, or one large DAG", async () => {
    async function scheduledOf(taskCounts) {
      const world = await createWorld(database);
      for (const [index, count] of taskCounts.entries()) {
        const tasks = (dag) => {
          for (let task = 0; task < count; task++) dag.task(`t${task}`, {}, () => {});
        };
        await world.load(dagOf({ id: `d${index}` }, tasks));
        await world.trigger(`d${index}`);
      }
      await world.store.write((tx) => scheduleDueDags(tx, () => true));
      const running = sql`select id from run where state = 'running'`;
      return (await running.execute(world.store.db)).rows.length;
    }
    expect(await scheduledOf([3, 3, 3])).toBe(3);
    expect(await scheduledOf([600, 600])).toBe(1);
  });

  test("a statement that outlives its write is refused", async () => {
    const { store } = await createWorld(database);
    const db = await store.write(async (tx) => tx.db);
    const stray = () => db.deleteFrom("pool").execute();
    await expect(stray()).rejects.toThrow("The transaction has ended.");
    await store.write(() => expect(stray()).rejects.toThrow("The transaction has ended."));
  });
});
