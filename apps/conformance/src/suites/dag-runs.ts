import assert from "node:assert/strict";
import type { Duration } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import type { Suite } from "../suite.ts";
import { runOnScheduler } from "./scheduled-runs.ts";
import {
  type RunEnd,
  type ScriptedTask,
  scriptedDag,
  type TaskEnd,
  triesInAirflow,
} from "./scripted-dag.ts";

interface DagRunCase {
  readonly id: string;
  readonly tasks: readonly ScriptedTask[];
  readonly expected: RunEnd;
}

/** Each file of cases gets one scheduler. */
const onScheduler = new Map<readonly DagRunCase[], ReturnType<typeof runOnScheduler>>();

/** A case must end alike under `runDag` and on the real scheduler. */
export const checkDagRun: Suite<DagRunCase> = async (vector, all) => {
  const endings = onScheduler.get(all) ?? runOnScheduler(all.map((one) => one?.tasks));
  onScheduler.set(all, endings);
  const scheduler = (await endings)[all.indexOf(vector)];
  if (scheduler instanceof Error) throw scheduler;
  // Airflow has no task for the head of a mapped group.
  const heads = vector.tasks.flatMap(({ id, tasks }) => (tasks ? id : []));
  const ends = Object.entries(scheduler?.tasks ?? {}).filter(([id]) => !heads.includes(id));
  const expected = withItemsBranched(vector);
  return assert.deepEqual(
    {
      runDag: await endUnderRunDag(vector.tasks),
      scheduler: { ...scheduler, tasks: Object.fromEntries(ends) },
    },
    { runDag: expected, scheduler: expected },
  );
};

/** In Airflow a branch in a mapped group skips nothing. Ours skips each item's other paths. */
function withItemsBranched({ tasks, expected }: DagRunCase): RunEnd {
  const ends = structuredClone(expected.tasks) as Record<string, TaskEnd[]>;
  for (const group of tasks) {
    for (const [index, item] of (group.tasks ? (group.items ?? []) : []).entries()) {
      const scripts = item as unknown as Record<string, { follow?: string[] } | undefined>;
      const skipped = new Set<string>();
      for (const { id, upstream, triggerRule } of group.tasks ?? []) {
        const isLeftOut = upstream.some(
          (parent) => scripts[parent]?.follow?.includes(id) === false,
        );
        const inherits = triggerRule === "all_success" && upstream.some((one) => skipped.has(one));
        if (!isLeftOut && !inherits) continue;
        skipped.add(id);
        ends[id]?.splice(index, 1, { state: "skipped", tryNumber: 0 });
      }
    }
  }
  return { ...expected, tasks: ends };
}

export async function endUnderRunDag(
  tasks: readonly ScriptedTask[],
  runTimeout?: Duration,
): Promise<RunEnd> {
  const run = await runDag(scriptedDag("scripted", tasks, runTimeout));
  const endOf = (taskId: string, mapIndex?: number): TaskEnd => {
    const { state, tries, width } = run.task(taskId, mapIndex);
    return { state, tryNumber: triesInAirflow(tries, width) };
  };
  const ends = tasks
    .flatMap((task) => task.tasks ?? task)
    .map(({ id }) => {
      const { width } = run.task(id);
      return [
        id,
        width ? Array.from({ length: width }, (_, index) => endOf(id, index)) : endOf(id),
      ];
    });
  return { runState: run.state, tasks: Object.fromEntries(ends) };
}
