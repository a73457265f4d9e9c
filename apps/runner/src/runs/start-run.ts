import type { Interval, RunType } from "@millrace/core/engine";
import { runIdFor } from "../scheduling/run-ids.ts";
import { claimInterval, linkClaim } from "../store/queries/claims.ts";
import {
  insertInstances,
  updateInstances,
  WHOLE_TASK,
  wholeTasks,
} from "../store/queries/instances.ts";
import { listItems } from "../store/queries/items.ts";
import { insertRun, updateRun } from "../store/queries/runs.ts";
import { type DagRow, Lane, type RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { advanceRun } from "./advance-run.ts";
import { resetInstances, resetTasks } from "./reset-instances.ts";

interface NewRun
  extends Partial<
    Pick<
      RunRow,
      "conf" | "params" | "backfill" | "test_owner" | "triggered_by" | "triggered_via" | "note"
    >
  > {
  readonly type: RunType;
  readonly interval: Interval;
  /** By default the id is made from the type and the time. */
  readonly runId?: string;
}

/** Returns undefined if the id is taken, or if a scheduled or backfill run has the interval. */
export async function queueRun(
  tx: Tx,
  dag: DagRow,
  { type, interval, runId, ...fields }: NewRun,
): Promise<RunRow | undefined> {
  const ownsInterval = type === "scheduled" || type === "backfill";
  if (ownsInterval && !(await claimInterval(tx.db, dag.dag_id, interval))) return undefined;

  const { deadlineMs } = (await tx.version(dag.version)).manifest;
  // An interval that was due before its DAG was switched on is not late on that account.
  const dueAt = type === "scheduled" ? Math.max(interval.end, dag.active_since) : tx.now;
  const hasDeadline = deadlineMs !== null && type !== "backfill" && type !== "test";
  const runAfter = ownsInterval ? interval.end : tx.now;

  // Several runs may be asked for within one millisecond, or an interval's end may repeat.
  for (let microseconds = 0; ; microseconds++) {
    const run = await insertRun(tx.db, {
      conf: "{}",
      ...fields,
      dag_id: dag.dag_id,
      run_id: runId ?? runIdFor(type, runAfter, microseconds),
      type,
      state: "queued",
      version: dag.version,
      interval_start: interval.start,
      interval_end: interval.end,
      run_after: runAfter,
      queued_at: tx.now,
      deadline_at: hasDeadline ? dueAt + deadlineMs : null,
    });
    if (!run && runId === undefined) continue;
    if (run && ownsInterval) await linkClaim(tx.db, run);
    if (run) tx.emit({ kind: "run", dagId: dag.dag_id, runId: run.run_id, type, state: "queued" });
    return run;
  }
}

/** A run takes the DAG's latest version when it first starts, and keeps it from then on. */
export async function startRun(tx: Tx, dag: DagRow, queued: RunRow): Promise<RunRow> {
  const adopted = await adoptVersion(
    tx,
    queued,
    queued.started_at === null ? dag.version : queued.version,
  );
  const started = { state: "running", started_at: tx.now, ended_at: null } as const;
  await updateRun(tx.db, queued.id, started);
  const run = { ...adopted, ...started };
  tx.emit({ kind: "run", dagId: run.dag_id, runId: run.run_id, type: run.type, state: "running" });
  await advanceRun(tx, run, "all");
  return run;
}

/** Puts the run on a version, and gives it exactly that version's tasks. */
export async function adoptVersion(tx: Tx, run: RunRow, version: number): Promise<RunRow> {
  const { graph } = await tx.version(version);
  const existing = await wholeTasks(tx.db, run.id);
  const { id, dag_id, test_owner } = run;
  const lane = run.backfill === null ? Lane.regular : Lane.backfill;

  const known = new Set(existing.map((row) => row.task_id));
  const added = [...graph.tasks.values()].filter((task) => !known.has(task.id));
  await insertInstances(
    tx.db,
    added.map(({ id: task_id, kind, pool, queue, priority }) => ({
      run: id,
      dag_id,
      task_id,
      map_index: WHOLE_TASK,
      state: "pending",
      pool,
      queue,
      priority,
      lane,
      test_owner,
      is_sensor: kind === "sensor" ? 1 : 0,
      due_at: tx.now,
    })),
  );
  if (version === run.version) return run;

  const before = (await tx.version(run.version)).graph;
  for (const row of existing) {
    const task = graph.tasks.get(row.task_id);
    const rows = [row, ...(row.width ? await listItems(tx.db, id, row.task_id) : [])];
    if (!task) await resetInstances(tx, rows, "removed");
    else {
      const revived = row.state === "removed" ? { state: "pending" as const } : {};
      await updateInstances(
        tx.db,
        rows.map((one) => one.id),
        {
          pool: task.pool,
          queue: task.queue,
          priority: task.priority,
          is_sensor: task.kind === "sensor" ? 1 : 0,
          ...revived,
        },
      );
      // Items, or an expansion under way, are of no use to a task that is no longer mapped.
      if (row.state === "running" && before.tasks.get(task.id)?.mapped && !task.mapped)
        await resetTasks(tx, [row]);
    }
  }
  // The new version's schema validates the conf afresh.
  await updateRun(tx.db, id, { version, params: null });
  return { ...run, version, params: null };
}
