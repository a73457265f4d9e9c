import assert from "node:assert/strict";
import { createGraph, setupsToRepeat } from "@millrace/core/engine";
import { manifestOf } from "../manifest-of.ts";
import { scriptedDag, type ScriptedTask } from "./scripted-dag.ts";

interface SetupClearCase {
  readonly tasks: readonly ScriptedTask[];
  /** This task is cleared in a run that has succeeded. */
  readonly clear: string;
  readonly expected: readonly string[];
}

export async function checkSetupClear({ tasks, clear, expected }: SetupClearCase): Promise<void> {
  const { setups } = createGraph(await manifestOf(scriptedDag("cleared", tasks)));
  const cleared = [clear, ...setupsToRepeat(setups, () => "success", [clear])];
  // Airflow repeats an inner setup without the outer ones, though those have been torn down.
  const isSetup = setups.some(({ id }) => id === clear);
  const outer = setups.flatMap(({ id, teardowns, users }) =>
    isSetup && users.has(clear) ? [id, ...teardowns] : [],
  );
  assert.deepEqual(new Set(cleared), new Set([...expected, ...outer]));
}
