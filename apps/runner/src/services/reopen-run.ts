import { decideTask, type Graph } from "@millrace/core/engine";
import { verdictsToReopen } from "../scheduling/clear-selection.ts";
import { markDagDue } from "../store/dags.ts";
import {
  type InstanceRow,
  tasksById,
  updateInstances,
  updateRunInstances,
} from "../store/instances.ts";
import { updateRun } from "../store/runs.ts";
import type { Tx } from "../store/store.ts";
import type { RunRow } from "../store/tables.ts";
import { advanceRun, readViews } from "./advance-run.ts";
import { resetInstances } from "./reset-instances.ts";

/** It was given its verdict by the planner, and has not run since it was last cleared. */
export function isUnrun(row: InstanceRow | undefined): boolean {
  return (
    (row?.state === "skipped" || row?.state === "upstream_failed") &&
    row.try_number === row.tries_before &&
    !row.is_marked
  );
}

/**
 * Lets a run go on after some of its tasks were changed by hand. One that had ended is queued again,
 * so that it keeps to `maxActiveRuns`.
 */
export async function reopenRun(tx: Tx, run: RunRow, changed: readonly string[]): Promise<void> {
  const { graph } = await tx.version(run.version);
  const rows = await tasksById(tx.db, run.id);
  const stale = verdictsToReopen(graph, (taskId) => isUnrun(rows.get(taskId)), changed);
  const staleIds = stale.flatMap((taskId) => rows.get(taskId)?.id ?? []);
  await updateInstances(tx.db, staleIds, { state: "pending", ended_at: null });
  await recallWaitingTasks(tx, run, graph, [...rows.values()]);
  tx.announce("work");
  tx.announce("progress");

  if (run.state === "running") return advanceRun(tx, run, "all");
  if (run.test_owner !== null) await updateRunInstances(tx.db, run.id, { test_owner: null });
  // With a start time, it stays on its version and is not held back by a pause.
  await updateRun(tx.db, run.id, {
    state: "queued",
    started_at: run.started_at ?? tx.now,
    ended_at: null,
    test_owner: null,
  });
  await markDagDue(tx.db, run.dag_id);
}

const WAITING_STATES = new Set(["scheduled", "up_for_retry", "up_for_reschedule"]);

/** A task that waits for a slot, a retry or a poke starts over if its parents no longer let it run. */
async function recallWaitingTasks(
  tx: Tx,
  run: RunRow,
  graph: Graph,
  rows: readonly InstanceRow[],
): Promise<void> {
  const waiting = rows.filter(({ state }) => WAITING_STATES.has(state));
  const parents = new Set(waiting.flatMap(({ task_id }) => graph.parents(task_id)));
  const views = await readViews(tx.db, run.id, [...parents]);
  const recalled = waiting.filter(({ task_id }) => {
    const task = graph.tasks.get(task_id);
    return task && decideTask(graph, task, views).verdict !== "run";
  });
  await resetInstances(tx, recalled, "pending");
}
