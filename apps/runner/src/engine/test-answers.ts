import { refusal } from "@millrace/core";
import { NODE_RUNTIME, unknownTask } from "@millrace/core/engine";
import { checkAnswer } from "../actions/approvals.ts";
import type { Runner } from "../runner.ts";
import { wakeTask } from "../runs/waits.ts";
import type { Version } from "../store/queries/versions.ts";
import { openWaits } from "../store/queries/waits.ts";

export interface TestAnswers {
  /** These tasks are approved, each with its answer. */
  readonly answers?: ReadonlyMap<string, unknown>;
  readonly reject?: readonly string[];
}

/** Refuses answers that do not suit the DAG, before any task has run. */
export async function checkTestAnswers(
  runner: Runner,
  version: Version,
  { answers = new Map(), reject = [] }: TestAnswers,
): Promise<void> {
  const { manifest, graph } = version;
  for (const taskId of [...answers.keys(), ...reject]) {
    if (!graph.tasks.has(taskId)) throw unknownTask(manifest.id, taskId, graph.tasks.keys());
    if (answers.has(taskId) && reject.includes(taskId)) {
      throw refusal(
        "approval/invalid-answer",
        `Task "${taskId}" is to be both approved and rejected.`,
        "Choose one.",
      );
    }
  }
  // Another runtime may need what the task asks with, which is known only once it runs.
  if (manifest.runtime !== NODE_RUNTIME) return;
  for (const [taskId, answer] of answers) await checkAnswer(runner, version, taskId, answer);
}

/** Answers those of a test run's open questions for which the test has an answer. */
export async function giveTestAnswers(
  runner: Runner,
  run: number,
  by: string,
  { answers = new Map(), reject = [] }: TestAnswers,
): Promise<void> {
  const { store } = runner;
  if (answers.size + reject.length === 0) return;
  for (const wait of await openWaits(store.db, { kind: "answer", run })) {
    const { task_id: taskId, wait_data: data } = wait;
    const isRejected = reject.includes(taskId);
    if (!isRejected && !answers.has(taskId)) continue;
    const version = await store.version(wait.version);
    const value = isRejected
      ? null
      : await checkAnswer(runner, version, taskId, answers.get(taskId), data);
    await store.write((tx) => wakeTask(tx, wait, { value, by, isRejected }));
  }
}
