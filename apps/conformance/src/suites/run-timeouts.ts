import assert from "node:assert/strict";
import { endUnderRunDag } from "./dag-runs.ts";
import type { RunEnd, ScriptedTask } from "./scripted-dag.ts";

interface RunTimeoutCase {
  readonly tasks: readonly ScriptedTask[];
  readonly timeoutSeconds: number;
  readonly expected: RunEnd;
}

/** Only `runDag` can skip the hours that these cases take. */
export async function checkRunTimeout({
  tasks,
  timeoutSeconds,
  expected,
}: RunTimeoutCase): Promise<void> {
  assert.deepEqual(await endUnderRunDag(tasks, `${timeoutSeconds}s`), expected);
}
