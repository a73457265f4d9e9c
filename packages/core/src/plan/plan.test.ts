import fc from "fast-check";
import { expect, test } from "vitest";
import { fail, load, run, skip, succeed } from "../../test/run.ts";
import {
  createGraph,
  decideTask,
  decideTrigger,
  finalTaskStates,
  isFinal,
  endOfRun,
  planRun,
  triggerRules,
} from "../engine.ts";
import { afterFailure } from "./retry.ts";

const BODIES = { success: succeed, failed: fail, skipped: skip };

/** Each task may have any earlier ones as parents. A branch chooses some of its children. */
const graphs = (rules, roles = [undefined, undefined, "setup", "teardown"]) =>
  fc
    .array(
      fc.record({
        parents: fc.uniqueArray(fc.nat(11), { maxLength: 3 }),
        triggerRule: fc.constantFrom(...rules),
        role: fc.constantFrom(...roles),
        ends: fc.constantFrom("success", "success", "failed", "skipped"),
        follows: fc.option(fc.uniqueArray(fc.nat(11)), { freq: 2 }),
      }),
      { minLength: 1, maxLength: 12, size: "max" },
    )
    .map((tasks) =>
      tasks.map((task, index) => ({
        ...task,
        // A teardown comes after the first task, so that it never waits for setups alone.
        ...(index === 0 && { role: undefined }),
        id: `t${index}`,
        parents:
          index === 0
            ? []
            : [
                ...new Set(
                  [...task.parents, ...(task.role === "teardown" ? [0] : [])].map(
                    (parent) => parent % index,
                  ),
                ),
              ],
        chosen: task.follows?.map((other) => `t${other}`),
      })),
    );

const buildOf = (tasks) => (dag) => {
  const handles = [];
  for (const { id, parents, triggerRule, role, ends, chosen } of tasks) {
    const after = parents.map((parent) => handles[parent].when?.(id) ?? handles[parent]);
    const body = (inputs, ctx) => BODIES[ends](inputs, ctx) ?? chosen;
    const handle = dag[chosen ? "branch" : "task"](id, {}, body, {
      after,
      role,
      ...(role !== "teardown" && { triggerRule }),
    });
    for (const label of chosen ?? []) handle.when(label);
    handles.push(handle);
  }
};

/** Plans as the scheduler does, from the children of whichever running task `pick` ends next. */
async function simulate(tasks, pick, afterEachPlan = () => {}) {
  const manifest = await load(buildOf(tasks));
  const graph = createGraph(manifest);
  const views = new Map(tasks.map(({ id }) => [id, { state: "pending" }]));
  const running = [];
  const samples = new Map();
  const plan = async (changed) => {
    const read = (ids) => new Map(ids.map((id) => [id, views.get(id)]));
    for (const { taskId, to } of (await planRun(graph, changed, read, samples)).changes) {
      expect(views.get(taskId).state).toBe("pending");
      views.set(taskId, { state: to });
      if (to === "scheduled") running.push(tasks.find(({ id }) => id === taskId));
    }
    afterEachPlan(graph, views);
  };
  await plan("all");
  while (running.length > 0) {
    const [{ id, ends, chosen }] = running.splice(pick(running.length), 1);
    views.set(id, { state: ends, chosen: ends === "success" ? chosen : null });
    await plan([id]);
  }
  return { manifest, graph, stateOf: (id) => views.get(id).state };
}

const picks = fc.infiniteStream(fc.nat()).map((stream) => (count) => stream.next().value % count);

test("in any order of events every task ends, is decided once, and is never overlooked", async () => {
  const property = fc.asyncProperty(graphs(triggerRules), picks, async (tasks, pick) => {
    const { stateOf } = await simulate(tasks, pick, (graph, views) => {
      const pending = [...graph.tasks.values()].filter(
        ({ id }) => views.get(id).state === "pending",
      );
      expect(pending.filter((task) => decideTask(graph, task, views).verdict !== "wait")).toEqual(
        [],
      );
    });
    expect(tasks.filter(({ id }) => !isFinal(stateOf(id)))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("runDag ends as any order of events does, under the rules that no race decides", async () => {
  // Under `all_success` it matters whether a skip or a failure comes first.
  // That is also the rule by which a setup guards the tasks below it.
  const steady = graphs(
    triggerRules.filter((rule) => rule !== "all_success"),
    [undefined, "teardown"],
  );
  const property = fc.asyncProperty(steady, picks, async (tasks, pick) => {
    const { manifest, graph, stateOf } = await simulate(tasks, pick);
    const result = await run(buildOf(tasks));
    expect(tasks.map(({ id }) => result.task(id).state)).toEqual(
      tasks.map(({ id }) => stateOf(id)),
    );
    const states = new Map(tasks.map(({ id }) => [id, stateOf(id)]));
    expect(result.state).toBe(endOfRun(manifest, graph, states).state);
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test("whether a task runs never changes once it is decided", () => {
  const parent = fc.record({ ends: fc.constantFrom(...finalTaskStates), hasEnded: fc.boolean() });
  const property = fc.property(
    fc.constantFrom(...triggerRules),
    fc.array(parent, { maxLength: 5 }),
    (rule, parents) => {
      const early = decideTrigger(
        rule,
        parents.map(({ ends, hasEnded }) => (hasEnded ? ends : "up_for_retry")),
      );
      const late = decideTrigger(
        rule,
        parents.map(({ ends }) => ends),
      );
      expect(late).not.toBe("wait");
      if (early !== "wait") expect(early === "run").toBe(late === "run");
    },
  );
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

test("a backed-off delay grows, is spread by jitter, and never passes its cap", () => {
  const settings = fc.record({
    retryDelayMs: fc.integer({ min: 0, max: 3_600_000 }),
    backoff: fc.record({
      factor: fc.integer({ min: 1, max: 100 }),
      maxDelayMs: fc.integer({ min: 1000, max: 86_400_000 }),
    }),
  });
  const property = fc.property(settings, fc.integer({ min: 1, max: 5000 }), (task, tries) => {
    const delay = (used, random) =>
      afterFailure({ ...task, retries: 10_000 }, used, { retryable: true }, random).delayMs;
    const [least, most] = [delay(tries, 0), delay(tries, 0.999)];
    expect(most).toBeLessThanOrEqual(task.backoff.maxDelayMs);
    expect(least).toBeGreaterThanOrEqual(
      Math.floor(Math.min(task.retryDelayMs, task.backoff.maxDelayMs * 0.8)),
    );
    expect(delay(tries + 1, 0)).toBeGreaterThanOrEqual(least);
    if (least >= 100) expect(most / least).toBeCloseTo(1.25, 1);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
