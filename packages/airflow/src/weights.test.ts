import fc from "fast-check";
import { expect, test } from "vitest";
import { priorities } from "./weights.ts";

const rules = fc.constantFrom("downstream", "upstream", "absolute");

test("a task's priority adds up each task below or above it once", () => {
  const task = fc.tuple(
    fc.integer({ min: -5, max: 9 }),
    rules,
    fc.array(fc.nat(), { maxLength: 3 }),
  );
  const check = (drawn) => {
    const tasks = drawn.map(([priority_weight, weightRule, parents], place) => ({
      task_id: `t${place}`,
      priority_weight,
      weightRule,
      upstream_task_ids: place === 0 ? [] : parents.map((parent) => `t${parent % place}`),
    }));
    const isAbove = (above, below) =>
      below.upstream_task_ids.some(
        (id) => id === above.task_id || isAbove(above, tasks[Number(id.slice(1))]),
      );
    const counts = (own, other) =>
      own === other ||
      (own.weightRule === "downstream" && isAbove(own, other)) ||
      (own.weightRule === "upstream" && isAbove(other, own));
    expect([...priorities(tasks).values()]).toEqual(
      tasks.map((own) =>
        tasks.reduce((sum, other) => sum + (counts(own, other) ? other.priority_weight : 0), 0),
      ),
    );
  };
  fc.assert(fc.property(fc.array(task, { maxLength: 12 }), check), { seed: 1 });
});
