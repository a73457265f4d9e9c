import type { TaskFacts } from "./facts.ts";

const MAX_PRIORITY = 1_000_000;

export function weightRuleOf({ weightRule }: TaskFacts): string | undefined {
  return /^_?(downstream|upstream|absolute)(PriorityWeightStrategy)?$/i
    .exec(weightRule)?.[1]
    ?.toLowerCase();
}

/** Gives each task's priority: its own weight, and as a rule those of all tasks below it. */
export function priorities(parentsFirst: readonly TaskFacts[]): Map<string, number> {
  const places = new Map(parentsFirst.map((task, place) => [task.task_id, place]));
  const parents = parentsFirst.map((task) =>
    task.upstream_task_ids.map((id) => places.get(id) ?? 0),
  );
  const sums = parentsFirst.map((task) => task.priority_weight);
  const rules = parentsFirst.map(weightRuleOf);

  // Each task's ancestors are the bits of one number, which keeps thousands of tasks quick.
  const ancestors: bigint[] = [];
  for (const [place, task] of parentsFirst.entries()) {
    const own = (parents[place] ?? []).reduce(
      (bits, parent) => bits | (ancestors[parent] ?? 0n) | (1n << BigInt(parent)),
      0n,
    );
    ancestors.push(own);
    const digits = own.toString(2);
    for (let at = digits.indexOf("1"); at >= 0; at = digits.indexOf("1", at + 1)) {
      const above = digits.length - 1 - at;
      if (rules[above] === "downstream") sums[above] = (sums[above] ?? 0) + task.priority_weight;
      if (rules[place] === "upstream")
        sums[place] = (sums[place] ?? 0) + (parentsFirst[above]?.priority_weight ?? 0);
    }
  }
  return new Map(
    parentsFirst.map(({ task_id }, place) => [
      task_id,
      Math.max(-MAX_PRIORITY, Math.min(MAX_PRIORITY, sums[place] ?? 0)),
    ]),
  );
}
