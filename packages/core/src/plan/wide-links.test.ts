import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { load, run, succeed } from "../../test/run.ts";
import { createGraph, decideTask, isFinal, planRun, triggerRules } from "../engine.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const tasksOf = (dag, prefix, count, options = () => ({})) =>
  many(count, (index) => dag.task(`${prefix}${index}`, {}, succeed, options(index)));
const groupOf = (dag, id, count, options) =>
  dag.group(id, (group) => tasksOf(group, "t", count, options));

/** Ends the running task that `pick` chooses until none is left. Gives how many views were read. */
async function play(graph, { pick, endOf = () => "success", afterPlan = () => {} }) {
  const views = new Map([...graph.tasks.keys()].map((id) => [id, { state: "pending" }]));
  const samples = new Map();
  const running = [];
  let reads = 0;
  const read = (ids) => {
    reads += ids.length;
    return new Map(ids.map((id) => [id, views.get(id)]));
  };
  for (let changed = "all"; ; ) {
    for (const { taskId, to } of (await planRun(graph, changed, read, samples)).changes) {
      views.set(taskId, { state: to });
      if (to === "scheduled") running.push(taskId);
    }
    afterPlan(views, running);
    if (running.length === 0) break;
    changed = running.splice(pick(running.length), 1 + (pick(4) === 3 ? 1 : 0));
    for (const id of changed) views.set(id, { state: endOf(id) });
  }
  expect([...views.values()].every(({ state }) => isFinal(state))).toBe(true);
  return reads;
}

test("samples never make the planner overlook a task, under any rules and order of events", async () => {
  const property = fc.asyncProperty(
    fc.uniqueArray(fc.constantFrom(...triggerRules), { minLength: 1, maxLength: 3 }),
    fc.constantFrom(
      ["success"],
      ["failed"],
      ["success", "failed", "skipped"],
      [...Array(20).fill("success"), "failed", "skipped"],
    ),
    fc.infiniteStream(fc.nat()),
    async (rules, ends, stream) => {
      const pick = (count) => stream.next().value % count;
      const manifest = await load((dag) => {
        const others = tasksOf(dag, "x", 3);
        const first = groupOf(dag, "a", 20);
        const options = (index) => ({
          triggerRule: rules[pick(rules.length)],
          after: [[], [first.result[index]], [others[pick(3)]]][pick(3)],
        });
        dag.chain(first, groupOf(dag, "b", 18, options), groupOf(dag, "c", 5, options));
      });
      const graph = createGraph(manifest);
      await play(graph, {
        pick,
        endOf: () => ends[pick(ends.length)],
        afterPlan(views) {
          const pending = manifest.tasks.filter(({ id }) => views.get(id).state === "pending");
          const overlooked = pending.filter(
            (task) => decideTask(graph, task, views).verdict !== "wait",
          );
          expect(overlooked).toEqual([]);
        },
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

const SIZE = 500;
const shapes = {
  "two chained groups": (dag) => dag.chain(groupOf(dag, "a", SIZE), groupOf(dag, "b", SIZE)),
  "two chained lists": (dag) => dag.chain(tasksOf(dag, "a", SIZE), tasksOf(dag, "b", SIZE)),
  "tasks that each come after a group": (dag) => {
    const after = [groupOf(dag, "a", SIZE)];
    tasksOf(dag, "b", SIZE, () => ({ after }));
  },
  "tasks that each come after a list": (dag) => {
    const after = tasksOf(dag, "a", SIZE);
    tasksOf(dag, "b", SIZE, () => ({ after }));
  },
  "tasks that are each chained to a group": (dag) => {
    const [first, second] = [tasksOf(dag, "a", SIZE), groupOf(dag, "b", SIZE)];
    for (const task of first) dag.chain(task, second);
  },
  "chained groups whose tasks are also paired": (dag) => {
    const first = groupOf(dag, "a", SIZE);
    dag.chain(
      first,
      groupOf(dag, "b", SIZE, (index) => ({ after: [first.result[index]] })),
    );
  },
  "chained groups under one_success": (dag) =>
    dag.chain(
      groupOf(dag, "a", SIZE),
      groupOf(dag, "b", SIZE, () => ({ triggerRule: "one_success" })),
    ),
};

describe.each(Object.entries(shapes))("%s", (_, build) => {
  test("take room and reads in proportion to their tasks", async () => {
    const manifest = await load((dag) => void build(dag));
    const bare = JSON.stringify({ ...manifest.tasks[0], upstream: [] }).length;
    expect(JSON.stringify(manifest).length / (2 * SIZE) - bare).toBeLessThan(50);
    const graph = createGraph(manifest);
    const [first, last] = [manifest.tasks[0].id, manifest.tasks.at(-1).id];
    expect(graph.parents([last])).toHaveLength(SIZE);
    expect(graph.ancestors([last]).size).toBe(SIZE);
    expect(graph.descendants([first]).size).toBe(SIZE);

    let scattered = 1;
    const orders = [
      () => 0,
      (count) => count - 1,
      (count) => (scattered = (scattered * 48_271) % 2_147_483_647) % count,
    ];
    for (const pick of orders) {
      for (const endOf of [() => "success", () => "failed"])
        expect((await play(graph, { pick, endOf })) / (2 * SIZE)).toBeLessThan(20);
    }
  });
});

test("runDag runs the second of two chained groups after all of the first", async () => {
  const order = [];
  const noting = (id) => (group) =>
    many(50, (index) => group.task(`t${index}`, {}, () => void order.push(id)));
  const result = await run((dag) => {
    const second = dag.group("b", noting("b"));
    dag.chain(dag.group("a", noting("a")), second);
  });
  expect([result.state, order.join("")]).toEqual(["success", "a".repeat(50) + "b".repeat(50)]);
});

test("a cycle through a join is refused, and a group around a join has the right ends", async () => {
  const looped = async () =>
    load((dag) => {
      const [first, second] = [groupOf(dag, "a", 20), groupOf(dag, "b", 20)];
      dag.chain(first, second);
      dag.chain(second.result[3], first.result[7]);
    });
  await expect(looped).rejects.toThrow("a.t7 -> b.t3 -> a.t7");

  const graph = createGraph(
    await load((dag) => {
      const outer = dag.group("g", (g) => g.chain(groupOf(g, "a", 20), groupOf(g, "b", 30)));
      dag.chain(dag.task("start", {}, succeed), outer, dag.task("end", {}, succeed));
    }),
  );
  expect(graph.parents(["g.a.t0"])).toEqual(["start"]);
  expect(graph.parents(["g.b.t0"])).toEqual(many(20, (index) => `g.a.t${index}`));
  expect(graph.parents(["end"])).toEqual(many(30, (index) => `g.b.t${index}`));
});
