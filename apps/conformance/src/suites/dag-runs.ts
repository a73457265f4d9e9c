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
  if (vector.tasks.some(({ tasks }) => tasks?.some((task) => task.do === "branch")))
    return {
      skip: "a branch in a mapped group chooses for each item, where Airflow follows every path",
    };
  const endings = onScheduler.get(all) ?? runOnScheduler(all.map((one) => one?.tasks));
  onScheduler.set(all, endings);
  const scheduler = (await endings)[all.indexOf(vector)];
  if (scheduler instanceof Error) throw scheduler;
  // Airflow has no task for the head of a mapped group.
  const heads = vector.tasks.flatMap(({ id, tasks }) => (tasks ? id : []));
  const ends = Object.entries(scheduler?.tasks ?? {}).filter(([id]) => !heads.includes(id));
  return assert.deepEqual(
    {
      runDag: await endUnderRunDag(vector.tasks),
      scheduler: { ...scheduler, tasks: Object.fromEntries(ends) },
    },
    { runDag: vector.expected, scheduler: vector.expected },
  );
};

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
