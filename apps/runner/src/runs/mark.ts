import { refusal } from "@millrace/core";
import { finalTaskStates, openTaskStates } from "@millrace/core/engine";
import { sql } from "kysely";
import { isWithdrawn } from "../store/queries/claims.ts";
import { type InstanceSet, updateSet, waitingInSet } from "../store/queries/instance-sets.ts";
import {
  type InstanceUpdate,
  updateInstances,
  updateTasks,
  WHOLE_TASK,
} from "../store/queries/instances.ts";
import { getRun } from "../store/queries/runs.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { emitTaskState, endRun } from "./advance-run.ts";
import { requireDag, requireInstance } from "./lookup.ts";
import { reopenRun } from "./reopen-run.ts";
import { closeIdleTries } from "./reset-instances.ts";
import { adoptVersion } from "./start-run.ts";

export type MarkedState = "success" | "failed" | "skipped";

/**
 * Gives a task a state by hand, stops it if it runs, and lets the run go on from there. It calls no
 * callback of the task and updates no asset.
 */
export async function markTask(
  tx: Tx,
  runKey: number,
  task: { taskId: string; mapIndex?: number },
  state: MarkedState,
): Promise<void> {
  const { taskId, mapIndex = WHOLE_TASK } = task;
  const stored = await getRun(tx.db, runKey);
  if (await isWithdrawn(tx.db, stored)) {
    throw refusal(
      "run/cancelled",
      `Run "${stored.run_id}" never started, since its backfill was cancelled.`,
      "Create another backfill to run its interval.",
    );
  }
  const { version } = stored.started_at === null ? await requireDag(tx.db, stored.dag_id) : stored;
  const run = await adoptVersion(tx, stored, version);
  const row = await requireInstance(tx, run, taskId, mapIndex);
  if (row.width) {
    const others = [...openTaskStates, ...finalTaskStates].filter((other) => other !== state);
    await markSet(tx, { run: run.id, itemsOf: taskId, states: others }, state);
  }
  await closeIdleTries(tx, [row]);
  await updateInstances(tx.db, [row.id], marked(state, tx.now));
  // The mapped task takes its state from its items again.
  if (mapIndex !== WHOLE_TASK)
    await updateTasks(tx.db, run.id, [taskId], { state: "running", ended_at: null, is_marked: 0 });
  emitTaskState(tx, run, taskId, state, mapIndex);
  await reopenRun(tx, run, [taskId]);
}

/**
 * Ends a run by hand; as "failed" this is cancelling. Its open tasks take the same state, so that
 * clearing the failed ones resumes it, and those that run are stopped. It calls no callback.
 */
export async function endRunByHand(
  tx: Tx,
  stored: RunRow,
  state: "success" | "failed",
): Promise<void> {
  const run = await adoptVersion(tx, stored, stored.version);
  await markSet(tx, { run: run.id, states: openTaskStates }, state);
  await endRun(tx, { ...run, deadline_at: null }, state);
  tx.announce("work");
}

async function markSet(tx: Tx, set: InstanceSet, state: MarkedState): Promise<void> {
  await closeIdleTries(tx, await waitingInSet(tx.db, set));
  await updateSet(tx.db, set, marked(state, tx.now));
}

/** A task that had ended keeps the time of its end. */
function marked(state: MarkedState, now: number): InstanceUpdate {
  const ended_at = sql<number>`case when state in (${sql.join(finalTaskStates)}) then ended_at else ${now} end`;
  return { state, is_marked: 1, wake_at: null, resumes_try: 0, ended_at };
}
