// `runDag` and the scheduler run the same random DAGs, and must end alike.
// MILLRACE_TEST_SEEDS=5000 runs more seeds.
import { isDeepStrictEqual } from "node:util";
import { defineDag, defineSensor, each, refusal } from "@millrace/core";
import { decodeValue, triggerRules } from "@millrace/core/engine";
import { runDag } from "@millrace/core/testing";
import { describe, expect, test } from "vitest";
import { readStoredResult } from "../src/store/queries/results.ts";
import { createChance } from "./simulation/chance.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, nameOf, neverDone } from "./world.ts";

const SEEDS = Number(process.env.MILLRACE_TEST_SEEDS ?? 60);
/** Where tasks race, the scheduler may need several orders of events to end as `runDag` did. */
const MAX_ORDERS = 400;

const byText = (a, b) => a.localeCompare(b);

/** What each try of a task or item does. The last entry also stands for all later tries. */
function randomScript(chance) {
  const weights = { succeed: 9, fail: 3, refuse: 1, skip: 1 };
  return Array.from({ length: chance.between(1, 3) }, () => chance.weighted(weights));
}

/** A lone run is the first and the latest, and has the pool to itself, so only the roles may show. */
function randomRules(chance, parents) {
  const own = { mayFail: chance.odds(0.15) || undefined, poolSlots: chance.pick([1, 2]) };
  const hasWork = parents.some(({ rules }) => !rules.role);
  if (hasWork && chance.odds(0.3)) return { ...own, role: "teardown", triggerRule: undefined };
  const role = chance.odds(0.25) ? "setup" : undefined;
  return { ...own, role, dependsOnPast: chance.odds(0.2), latestOnly: chance.odds(0.2) };
}

const ITEM_EDGES = ["after", "value", "or", "succeeded", "outcomes"];
const EDGES = { branch: ["left", "right", "or"], map: ITEM_EDGES, group: ITEM_EDGES };

/** With `group`, these are the tasks of a mapped group, which may also follow those `before` it. */
function randomTasks(chance, group, before = []) {
  const tasks = [];
  const count = group ? chance.between(1, 3) : chance.between(2, 6);
  for (let index = 0; index < count; index++) {
    const parents = [
      ...before.filter(() => chance.odds(0.15)),
      ...tasks.filter(() => chance.odds(0.5)),
    ];
    const id = group ? `${group}.t${index}` : `t${index}`;
    const kind = chance.weighted({
      task: 4,
      branch: 1,
      sensor: 1,
      ...(!group && { map: 3, group: 2 }),
    });
    tasks.push({
      id,
      kind,
      members: kind === "group" ? randomTasks(chance, id, tasks) : [],
      edges: parents.map(({ id, kind }) => ({
        id,
        by: chance.pick(EDGES[kind] ?? ["after", "value", "or"]),
      })),
      triggerRule: chance.odds(0.35) ? "all_success" : chance.pick(triggerRules),
      retries: chance.between(0, 2),
      retryDelay: chance.pick(["0s", "1m"]),
      script: randomScript(chance),
      items: Array.from({ length: chance.between(0, 3) }, () => randomScript(chance)),
      choice: chance.pick(["left", "right", [], ["left", "right"]]),
      pokes: chance.between(1, 3),
      rules: randomRules(chance, parents),
    });
  }
  return tasks;
}

/** `seen` gets each task's value and each callback, and `order` the name of each try that begins. */
function dagFrom(tasks, seen, order = []) {
  const nameIn = ({ taskId, mapIndex = -1 }) =>
    nameOf({ key: { task_id: taskId, map_index: mapIndex ?? -1 } });
  const noting = (...names) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        ({ error }, ctx) =>
          void seen.push(
            `${nameIn(ctx)} ${name} try ${ctx.tryNumber} ${error?.code === "run/failed" ? error.message : error?.code}`,
          ),
      ]),
    );
  function play(script, value, ctx) {
    order.push(nameIn(ctx));
    const act = script[ctx.tryNumber - 1] ?? script.at(-1);
    if (act === "fail") fail();
    if (act === "refuse") throw refusal("test/hopeless", "No try can succeed.", "None.");
    return act === "skip" ? ctx.skip("There is nothing to do.") : value;
  }
  const pokes = new Map();
  const sensor = defineSensor({
    name: "counting",
    pokeEvery: "1m",
    async poke({ wanted, script, read }, ctx) {
      pokes.set(nameIn(ctx), (pokes.get(nameIn(ctx)) ?? 0) + 1);
      if (pokes.get(nameIn(ctx)) < wanted) return { done: false };
      return { done: true, value: play(script, read, ctx) };
    },
  });

  const defaultArgs = noting("onSuccess", "onRetry", "onFailure");
  const config = { id: "d", pausedOnCreation: false, ...noting("onSuccess", "onFailure") };
  const handles = {};
  const steps = {};
  /** In a mapped group, `item` is the handle on the item's index. */
  function declare(dag, task, item) {
    const { id, kind, edges, triggerRule, retries, retryDelay, members } = task;
    const name = id.split(".").at(-1);
    const script = item ? item.pipe((index) => task.items[index] ?? task.script) : task.script;
    const readers = {
      value: (handle) => handle,
      or: (handle) => handle.or("none"),
      succeeded: (handle) => handle.succeeded(),
      outcomes: (handle) => handle.outcomes(),
    };
    const isRead = ({ by }) => by !== "value" || task.rules.role !== "teardown";
    const read = edges.filter(isRead).flatMap(({ id, by }) => readers[by]?.(handles[id]) ?? []);
    const after = edges.map(({ id, by }) =>
      by === "left" || by === "right" ? handles[id].when(by) : steps[id],
    );
    const options = { ...defaultArgs, after, triggerRule, retries, retryDelay, ...task.rules };
    const add = {
      task: () =>
        dag.task(
          name,
          { read, script },
          ({ read, script }, ctx) => play(script, [id, read], ctx),
          options,
        ),
      map: () =>
        dag.task(
          name,
          { read, item: each(task.items) },
          ({ read, item }, ctx) => play(item, [item, read], ctx),
          options,
        ),
      branch: () =>
        dag.branch(
          name,
          { read, script },
          ({ script }, ctx) => play(script, task.choice, ctx),
          options,
        ),
      sensor: () => dag.add(name, sensor, { wanted: task.pokes, script, read }, options),
      group: () =>
        dag.mapGroup(
          name,
          { index: each([...task.items.keys()]) },
          (group, { index }) => members.map((member) => declare(group, member, index)).at(-1),
          { after, triggerRule },
        ),
    };
    steps[id] = add[kind]();
    return (handles[id] = kind === "group" ? steps[id].result : steps[id]);
  }
  return defineDag(config, (dag) =>
    Object.fromEntries(tasks.map((task) => [task.id, declare(dag, task)])),
  );
}

/** A group's values are compared through the tasks that read them. */
const valuedIds = (tasks) => tasks.flatMap(({ id, kind }) => (kind === "group" ? [] : id));

async function endInRunDag(tasks, order) {
  const callbacks = [];
  const run = await runDag(dagFrom(tasks, callbacks, order));
  const instances = {};
  const valued = valuedIds(tasks);
  for (const { id } of tasks.flatMap((task) => [task, ...task.members])) {
    const { state, tries, width = 0 } = run.task(id);
    instances[id] = {
      state,
      tries,
      value: state === "success" && valued.includes(id) ? run.outputs[id] : undefined,
    };
    for (let index = 0; index < width; index++) {
      const { state, tries } = run.task(id, index);
      instances[`${id}[${index}]`] = { state, tries, value: undefined };
    }
  }
  return { state: run.state, instances, callbacks: callbacks.sort(byText) };
}

/**
 * As in production, an attempt reads its inputs as soon as it has a slot. `pick` chooses which of
 * the running ones ends next, or with none lets time pass.
 */
async function finishRun(world, pick) {
  // With one date for all, no run is the past of another.
  const run = await world.trigger("d", { date: 0 });
  const reports = new Map();
  for (let idleMs = await world.step(); world.running.length > 0 || idleMs < Infinity; ) {
    for (const attempt of world.running)
      if (!reports.has(attempt)) reports.set(attempt, await world.perform(attempt));
    const next =
      world.running.find(({ request }) => request.work.kind === "callback") ??
      pick(world.running, idleMs < Infinity);
    world.pass(next ? "1ms" : `${idleMs}ms`);
    idleMs = await world.step(next ? [reports.get(next)] : []);
  }
  return run;
}

async function endInScheduler(world, tasks, pick) {
  const callbacks = [];
  await world.load(dagFrom(tasks, callbacks));
  const run = await finishRun(world, pick);
  const rows = await world.store.db
    .selectFrom("task_instance")
    .selectAll()
    .where("run", "=", run.id)
    .execute();
  const instances = {};
  for (const row of rows) {
    const instance = (instances[nameOf({ key: row })] = {
      state: row.state,
      tries: row.try_number,
    });
    if (row.map_index >= 0 || !valuedIds(tasks).includes(row.task_id)) {
      instance.value = undefined;
      continue;
    }
    const { value } = await readStoredResult(world.store.db, run.id, row.task_id);
    instance.value = Array.isArray(value)
      ? value.map(decodeValue)
      : value
        ? decodeValue(value)
        : undefined;
  }
  return { state: await world.stateOf(run), instances, callbacks: callbacks.sort(byText) };
}

describe.each(databases)("on $name", (database) => {
  const count = database.name === "Postgres" ? Math.ceil(SEEDS / 20) : SEEDS;

  test("runDag ends each random DAG as the scheduler can, in states, tries, values and callbacks", async () => {
    const world = await createWorld(database);
    for (let seed = 1; seed <= count; seed++) {
      const chance = createChance(seed);
      const tasks = randomTasks(chance);
      const order = [];
      const expected = await endInRunDag(tasks, order);

      let ended;
      for (let tries = 0; tries < MAX_ORDERS && !isDeepStrictEqual(ended, expected); tries++) {
        // The orders begin near the one in which runDag ran the tasks, and stray further from it.
        const noise = tries % 2 === 0 ? tries / 4 : 1000;
        const jitters = new Map();
        const rank = (attempt) => {
          const name = nameOf(attempt);
          if (!jitters.has(name)) jitters.set(name, chance.next() * noise);
          return order.indexOf(name) + jitters.get(name);
        };
        ended = await endInScheduler(world, tasks, (running, hasTimer) =>
          hasTimer && tries > 0 && chance.odds(0.1)
            ? undefined
            : running.toSorted((a, b) => rank(a) - rank(b))[0],
        );
      }
      expect(ended, `Seed ${seed}: ${JSON.stringify(tasks)}`).toEqual(expected);
    }
  });
});

test("a run times out alike in runDag and in the scheduler", async () => {
  const dagWith = (seen) =>
    dagOf({ runTimeout: "1h", onFailure: ({ error }) => void seen.push(error.message) }, (dag) => {
      const note = (_, ctx) => void seen.push(ctx.taskId);
      const setup = dag.task("setup", {}, note, { role: "setup" });
      const retried = dag.task("retried", { setup }, fail, { retries: 9, retryDelay: "25m" });
      const waiting = dag.add("waiting", neverDone, { pokeEvery: "25m" }, { after: [setup] });
      const next = dag.task("next", {}, note, {
        after: [retried, waiting],
        triggerRule: "all_done",
      });
      dag.task("teardown", { setup }, note, { role: "teardown", after: [next] });
    });
  const [tested, scheduled] = [[], []];
  const expected = await runDag(dagWith(tested));
  const world = await createWorld(databases[0]);
  await world.load(dagWith(scheduled));
  const run = await finishRun(world, ([first]) => first);
  expect([await world.stateOf(run), scheduled]).toEqual([expected.state, tested]);
  for (const [name, state] of Object.entries(await world.states(run)))
    expect(expected.task(name), name).toMatchObject({
      state,
      tries: (await world.tries(run, name)).length,
    });
  expect(tested.slice(0, 2)).toEqual(["setup", "teardown"]);
});

describe("a DAG that fails in some order of events fails in runDag", () => {
  const nothing = () => {};
  const skip = (_, ctx) => ctx.skip("There is nothing to do.");
  const early = (dag, inputs, triggerRule, after = []) =>
    dag.task("early", inputs, nothing, { triggerRule, after });

  test.each([
    [
      "one_success reads a map with a slow item",
      "m[1]",
      (dag) => early(dag, { m: dag.task("m", { n: each([1, 2]) }, ({ n }) => n) }, "one_success"),
    ],
    [
      "one_success reads the first of two parents",
      "a",
      (dag) =>
        early(dag, { a: dag.task("a", {}, nothing) }, "one_success", [dag.task("b", {}, nothing)]),
    ],
    [
      "one_failed reads a task beside a longer chain",
      "a",
      (dag) => {
        const a = dag.task("a", {}, nothing);
        early(dag, { a }, "one_failed", [dag.task("c", { b: dag.task("b", {}, nothing) }, fail)]);
      },
    ],
    [
      "always reads its parent",
      "a",
      (dag) => early(dag, { a: dag.task("a", {}, nothing) }, "always"),
    ],
    [
      "one parent skips and another fails",
      "a",
      (dag) =>
        dag.chain([dag.task("a", {}, skip), dag.task("b", {}, fail)], dag.task("c", {}, nothing)),
    ],
  ])("%s", async (_, slow, build) => {
    const world = await createWorld(databases[0]);
    await world.load(dagOf({}, build));
    const run = await finishRun(
      world,
      (running) => running.find((one) => nameOf(one) !== slow) ?? running[0],
    );
    const tested = await runDag(dagOf({}, build));
    expect([await world.stateOf(run), tested.state]).toEqual(["failed", "failed"]);
    for (const [name, state] of Object.entries(await world.states(run)))
      if (!name.includes("[")) expect(tested.task(name).state, name).toBe(state);
  });
});
