import { refusal } from "@millrace/core";
import { isFinal, type TaskState } from "@millrace/core/engine";
import { isWithdrawn } from "../store/queries/claims.ts";
import {
  type InstanceRow,
  openInstances,
  updateInstances,
  updateTasks,
  WHOLE_TASK,
} from "../store/queries/instances.ts";
import { listItems } from "../store/queries/items.ts";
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
  const items = row.width ? await listItems(tx.db, run.id, taskId) : [];
  await setStates(tx, [row, ...items.filter((item) => item.state !== state)], state);
  // The whole takes its state from its items again.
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
  const open = await openInstances(tx.db, run.id);
  await setStates(tx, open, state);
  await endRun(tx, { ...run, deadline_at: null }, state);
  tx.announce("work");
}

async function setStates(tx: Tx, rows: readonly InstanceRow[], state: MarkedState): Promise<void> {
  await closeIdleTries(tx, rows);
  const idsOf = (some: readonly InstanceRow[]): number[] => some.map((row) => row.id);
  await updateInstances(tx.db, idsOf(rows), { state, is_marked: 1, wake_at: null, resumes_try: 0 });
  await updateInstances(tx.db, idsOf(rows.filter((row) => !isFinal(row.state as TaskState))), {
    ended_at: tx.now,
  });
}
