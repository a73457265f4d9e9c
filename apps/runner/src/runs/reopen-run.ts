import { conflict } from "@millrace/core/engine";
import { verdictsToReopen } from "../scheduling/clear-selection.ts";
import { markDagDue } from "../store/queries/dags.ts";
import { isDraft } from "../store/queries/drafts.ts";
import {
  type InstanceRow,
  tasksById,
  updateInstances,
  wholeTasks,
} from "../store/queries/instances.ts";
import { updateRun } from "../store/queries/runs.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { advanceRun } from "./advance-run.ts";
import { changeInstances } from "./change-instances.ts";
import { changeItems, resetTasks } from "./change-items.ts";
import { invalidatedTasks } from "./invalidated-tasks.ts";

/** Tells whether the planner ended the task, with no try since it was last cleared. */
export function endedWithoutRunning(row: InstanceRow | undefined): boolean {
  return (
    (row?.state === "skipped" || row?.state === "upstream_failed") &&
    row.try_number === row.tries_before &&
    !row.is_marked
  );
}

/**
 * Lets a run go on after some of its tasks were changed by hand. One that had ended is queued again,
 * so that it keeps to `maxActiveRuns`. It keeps its `ended_at`, unless the caller has reset that.
 */
export async function reopenRun(tx: Tx, run: RunRow, changed: readonly string[]): Promise<void> {
  await undoConsequences(tx, run, changed);
  tx.announce("work");
  tx.announce("progress");

  if (run.state === "running") return advanceRun(tx, run, "all");
  if (isDraft(await tx.version(run.version))) {
    throw conflict(
      "run/not-deployed",
      `Run "${run.run_id}" tested code that is not deployed, so the scheduler will not run it.`,
      "Test it again from its own folder, or clear it onto a deployed version.",
    );
  }
  if (run.test_owner !== null) await handToScheduler(tx, run);
  // With a start time, it stays on its version and is not held back by a pause.
  await updateRun(tx.db, run.id, {
    state: "queued",
    started_at: run.started_at ?? tx.now,
    ended_at: run.started_at === null ? null : undefined,
    marked_at: null,
    marked_by: null,
    test_owner: null,
  });
  await markDagDue(tx.db, run.dag_id);
}

async function handToScheduler(tx: Tx, run: RunRow): Promise<void> {
  const rows = await wholeTasks(tx.db, run.id);
  const change = { kind: "set", fields: { test_owner: null } } as const;
  await changeItems(
    tx,
    rows.map((whole) => ({ whole, change })),
  );
  await changeInstances(tx, rows, change);
}

/** Takes back all that followed from the earlier states of the `changed` tasks. */
export async function undoConsequences(
  tx: Tx,
  run: RunRow,
  changed: readonly string[],
): Promise<void> {
  const { graph } = await tx.version(run.version);
  const rows = await tasksById(tx.db, run.id);
  const stale = verdictsToReopen(graph, (taskId) => endedWithoutRunning(rows.get(taskId)), changed);
  const staleIds = stale.flatMap((taskId) => rows.get(taskId)?.id ?? []);
  await updateInstances(tx.db, staleIds, { state: "pending", ended_at: null });
  const invalidated = await invalidatedTasks(tx.db, graph, rows.values());
  await resetTasks(tx, invalidated);
  // The items that a map had ended may have decided the tasks below it.
  const maps = invalidated.filter((row) => row.width).map((row) => row.task_id);
  if (maps.length > 0) await undoConsequences(tx, run, maps);
}
