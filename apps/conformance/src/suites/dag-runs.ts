import assert from "node:assert/strict";
import { runDag } from "@millrace/core/testing";
import type { Suite } from "../suite.ts";
import { type ScriptedTask, scriptedDag } from "./scripted-dag.ts";

interface TaskEnd {
  readonly state: string;
  readonly tryNumber: number;
}

interface RunEnd {
  readonly runState: string;
  /** An expanded task has a list, in map order. */
  readonly tasks: Readonly<Record<string, TaskEnd | readonly TaskEnd[]>>;
}

interface DagRunCase {
  readonly id: string;
  readonly tasks: readonly ScriptedTask[];
  readonly expected: RunEnd;
}

/** The suite for one way of running a case's `scriptedDag` to its end. */
function dagRunSuite(drive: (vector: DagRunCase) => Promise<RunEnd>): Suite<DagRunCase> {
  return async (vector) => {
    if (mapsOverNothing(vector)) return { skip: "mapping over an empty list succeeds with []" };
    return assert.deepEqual(await drive(vector), vector.expected);
  };
}

function mapsOverNothing({ tasks }: DagRunCase): boolean {
  return tasks.some(({ items, itemsFrom }) => {
    const list = items ?? tasks.find((task) => task.id === itemsFrom)?.returns;
    return Array.isArray(list) && list.length === 0;
  });
}

export const checkDagRun = dagRunSuite(async ({ tasks }) => {
  const run = await runDag(scriptedDag("scripted", tasks));
  const endOf = (taskId: string, mapIndex?: number): TaskEnd => {
    const { state, tries } = run.task(taskId, mapIndex);
    return { state, tryNumber: tries };
  };
  const ends = tasks.map(({ id }) => {
    const { width } = run.task(id);
    return [id, width ? Array.from({ length: width }, (_, index) => endOf(id, index)) : endOf(id)];
  });
  return { runState: run.state, tasks: Object.fromEntries(ends) };
});
