import assert from "node:assert/strict";
import type { Duration } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import type { Suite } from "../suite.ts";
import { runOnScheduler } from "./scheduled-runs.ts";
import { type RunEnd, type ScriptedTask, scriptedDag, type TaskEnd } from "./scripted-dag.ts";

interface DagRunCase {
  readonly id: string;
  readonly tasks: readonly ScriptedTask[];
  readonly expected: RunEnd;
}

/** Each file of cases gets one scheduler. */
const onScheduler = new Map<readonly DagRunCase[], ReturnType<typeof runOnScheduler>>();

/** A case must end alike under `runDag` and on the real scheduler. */
export const checkDagRun: Suite<DagRunCase> = async (vector, all) => {
  if (mapsOverNothing(vector)) return { skip: "mapping over an empty list succeeds with []" };
  const endings = onScheduler.get(all) ?? runOnScheduler(all.map((one) => one?.tasks));
  onScheduler.set(all, endings);
  const scheduler = (await endings)[all.indexOf(vector)];
  if (scheduler instanceof Error) throw scheduler;
  return assert.deepEqual(
    { runDag: await endUnderRunDag(vector.tasks), scheduler },
    { runDag: vector.expected, scheduler: vector.expected },
  );
};

function mapsOverNothing({ tasks }: DagRunCase): boolean {
  return tasks.some(({ items, itemsFrom }) => {
    const list = items ?? tasks.find((task) => task.id === itemsFrom)?.returns;
    return Array.isArray(list) && list.length === 0;
  });
}

export async function endUnderRunDag(
  tasks: readonly ScriptedTask[],
  runTimeout?: Duration,
): Promise<RunEnd> {
  const run = await runDag(scriptedDag("scripted", tasks, runTimeout));
  const endOf = (taskId: string, mapIndex?: number): TaskEnd => {
    const { state, tries } = run.task(taskId, mapIndex);
    return { state, tryNumber: tries };
  };
  const ends = tasks.map(({ id }) => {
    const { width } = run.task(id);
    return [id, width ? Array.from({ length: width }, (_, index) => endOf(id, index)) : endOf(id)];
  });
  return { runState: run.state, tasks: Object.fromEntries(ends) };
}
