import {
  endByTimeout,
  type ChangedItems,
  endOfRun,
  type Graph,
  type LinkSamples,
  planWithGroups,
  type TaskState,
  type TaskView,
  taskViewOf,
} from "@millrace/core/engine";
import { sql } from "kysely";
import QuickLRU from "quick-lru";
import { dagLock } from "../store/locks.ts";
import { recordInBackfill } from "../store/queries/backfill-runs.ts";
import { markDagDue } from "../store/queries/dags.ts";
import {
  hasOpenTasks,
  statesOfTasks,
  updateTasks,
  WHOLE_TASK,
} from "../store/queries/instances.ts";
import { itemStates, refillReadyItems } from "../store/queries/items.ts";
import { updateRun } from "../store/queries/runs.ts";
import { type TaskStateRow, taskStates } from "../store/queries/task-states.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Db, RunRow } from "../store/schema/tables.ts";
import { allOf } from "../store/side-by-side.ts";
import type { Tx } from "../store/store.ts";
import { callBackAfterRun, closeMapAlerts } from "./alerts.ts";
import { NOT_AWAITING, watchPast } from "./await-past.ts";
import { emitRunEnd } from "./endings.ts";
import { groupItemsOf } from "./group-items.ts";
import { noteRun } from "./milestones.ts";
import { type PlannedTasks, tasksOfOnePlan } from "./planned-tasks.ts";
import { updateOutlets } from "./asset-updates.ts";
import { wakeWaitersFor } from "../store/queries/waits.ts";
import { saveState } from "./save-state.ts";

/** Reads these tasks in the form that the planner takes. */
export async function readViews(
  db: Db,
  run: number,
  taskIds: readonly string[],
): Promise<Map<string, TaskView>> {
  return viewsOf(db, await taskStates(db, [{ run, taskIds }]));
}

async function viewsOf(db: Db, rows: readonly TaskStateRow[]): Promise<Map<string, TaskView>> {
  const views = new Map<string, TaskView>();
  for (const { run, task_id, state, width, chosen, is_marked } of rows) {
    if (state === "removed") continue;
    const task = {
      state,
      // A map that was marked counts as marked, whatever became of its items.
      width: is_marked ? null : width,
      chosen: chosen === null ? null : (JSON.parse(chosen) as string[]),
    };
    views.set(task_id, await taskViewOf(task, () => itemStates(db, run, task_id)));
  }
  return views;
}

export interface Advancing {
  readonly changedItems?: ChangedItems;
  readonly tasks?: PlannedTasks;
}

/**
 * Follows up on tasks of a running run whose state or items changed: plans what comes after them,
 * and ends the run when nothing is left. With "all" it looks at every task.
 */
export async function advanceRun(
  tx: Tx,
  run: RunRow,
  changed: Iterable<string> | "all",
  { changedItems, tasks = tasksOfOnePlan(tx) }: Advancing = {},
): Promise<void> {
  if (run.state !== "running") return;
  const version = await tx.version(run.version);
  const past = await watchPast(tx, run, version);
  const ids = new Map<string, number>();
  const { changes, openMaps } = await planWithGroups(
    {
      graph: version.graph,
      async read(taskIds) {
        const rows = await tasks.read({ run: run.id, taskIds });
        for (const { task_id, id } of rows) ids.set(task_id, id);
        return viewsOf(tx.db, rows);
      },
      samples: samplesOf(version.graph, run.id),
      items: groupItemsOf(tx, run.id),
      byOtherRuns: past.decide,
      changedItems,
    },
    changed,
  );

  for (const taskId of openMaps)
    if (mayHaveNewItems(version.graph, taskId, changedItems))
      await refillReadyItems(tx, run.id, version.graph, taskId);
  for (const to of new Set(changes.map((change) => change.to))) {
    const taskIds = changes.filter((change) => change.to === to).map((change) => change.taskId);
    // A plan changes only tasks that it has read.
    if (to === "scheduled") await tasks.schedule(taskIds.map((id) => ids.get(id) as number));
    else
      await updateTasks(
        tx.db,
        { run: run.id, taskIds, expected: ["pending", "running"] },
        { state: to, ended_at: sql`coalesce(ended_at, ${tx.now})` },
      );
  }
  for (const { taskId, to } of changes) {
    if (to === "success") await updateOutlets(tx, run, version, taskId);
    if (to === "scheduled") continue;
    emitTaskState(tx, run, taskId, to);
    await closeMapAlerts(tx.db, run, version, taskId);
  }

  await past.record(changed, changes);

  const isBusy =
    openMaps.length > 0 ||
    changes.some(({ to }) => to === "scheduled") ||
    (await hasOpenTasks(tx.db, run.id));
  if (!isBusy) await concludeRun(tx, run, version);
}

/** The end of an item readies no other of its map: its place in the window was refilled as it got its slot. */
function mayHaveNewItems(graph: Graph, taskId: string, changedItems?: ChangedItems): boolean {
  const indexes = changedItems?.get(taskId) ?? "all";
  return (
    indexes === "all" ||
    indexes.includes(WHOLE_TASK) ||
    Boolean(graph.tasks.get(taskId)?.mappedGroup)
  );
}

const linkSamples = new WeakMap<Graph, QuickLRU<number, LinkSamples>>();

/** The planner's samples are only hints, so they need no place in the store. */
function samplesOf(graph: Graph, run: number): LinkSamples {
  const byRun = linkSamples.get(graph) ?? new QuickLRU({ maxSize: 64 });
  const samples = byRun.get(run) ?? new Map();
  linkSamples.set(graph, byRun.set(run, samples));
  return samples;
}

async function concludeRun(tx: Tx, run: RunRow, version: Version): Promise<void> {
  const { graph, manifest } = version;
  if (run.ends_as !== null && !run.timed_out) return endRun(tx, run, run.ends_as);
  const [states] = await allOf([statesOfTasks(tx.db, run.id), tx.lock([dagLock(run.dag_id)])]);
  const end = run.timed_out
    ? endByTimeout(manifest)
    : endOfRun(manifest, graph, states as Map<string, TaskState>);
  if (end.state === "success") await saveState(tx, run, graph);
  await endRun(tx, run, end.state);
  await callBackAfterRun(tx.db, run, end);
}

export async function endRun(tx: Tx, run: RunRow, state: "success" | "failed"): Promise<void> {
  await closeMapAlerts(tx.db, run, await tx.version(run.version));
  await tx.lock([dagLock(run.dag_id)]);
  // A deadline that passed just now, or while no scheduler ran, is left for its alert.
  const deadline_at =
    run.deadline_at !== null && run.deadline_at <= tx.now ? run.deadline_at : null;
  // A run that is only marked keeps its end.
  const ended_at = run.ended_at ?? tx.now;
  await updateRun(tx.db, run, {
    state,
    ended_at,
    deadline_at,
    timeout_at: null,
    wants_latest: 0,
    ends_as: null,
    ends: run.ends + (run.ended_at === null ? 1 : 0),
    timed_out: state === "failed" ? run.timed_out : 0,
    ...NOT_AWAITING,
  });
  await recordInBackfill(tx.db, run, state);
  if (run.is_awaited) await wakeWaitersFor(tx, run.id);
  await markDagDue(tx, run.dag_id);
  const durationMs = ended_at - (run.started_at ?? ended_at);
  tx.emit({ kind: "run", dagId: run.dag_id, runId: run.run_id, type: run.type, state, durationMs });
  if (run.ended_at !== null) return;
  emitRunEnd(tx, run, state);
  if (run.started_at !== null) await noteRun(tx, run, state === "success" ? "COMPLETE" : "FAIL");
}

export function emitTaskState(
  tx: Tx,
  run: RunRow,
  taskId: string,
  state: TaskState,
  mapIndex = WHOLE_TASK,
): void {
  tx.emit({ kind: "task", dagId: run.dag_id, runId: run.run_id, taskId, mapIndex, state });
}
