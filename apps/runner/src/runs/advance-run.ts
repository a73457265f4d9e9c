import {
  decideTask,
  type Graph,
  mappedState,
  planTasks,
  runFailure,
  runOutcome,
  type TaskManifest,
  type TaskState,
  type TaskView,
} from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import { isWideJoin, sampleParents } from "../scheduling/wide-joins.ts";
import { recordAssetEvent } from "../store/queries/assets.ts";
import { enqueueCallback, runLogKey } from "../store/queries/callbacks.ts";
import { markDagDue } from "../store/queries/dags.ts";
import {
  hasOpenTasks,
  taskStates,
  updateTasks,
  WHOLE_TASK,
  wholeTasks,
} from "../store/queries/instances.ts";
import { itemStates, refillReadyItems } from "../store/queries/items.ts";
import { updateRun } from "../store/queries/runs.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Db, RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";

/** What the planner sees of these tasks. */
export async function readViews(
  db: Db,
  run: number,
  taskIds: readonly string[],
): Promise<Map<string, TaskView>> {
  const views = new Map<string, TaskView>();
  for (const { task_id, state, width, chosen } of await taskStates(db, run, taskIds)) {
    if (state === "removed") continue;
    views.set(task_id, {
      state,
      chosen: chosen === null ? null : (JSON.parse(chosen) as string[]),
      instanceStates: width ? await itemStates(db, run, task_id) : undefined,
    });
  }
  return views;
}

/**
 * Follows up on tasks of a running run whose state or items changed: plans what comes after them,
 * and ends the run when nothing is left. With "all" it looks at every task.
 */
export async function advanceRun(
  tx: Tx,
  run: RunRow,
  changed: Iterable<string> | "all",
): Promise<void> {
  if (run.state !== "running") return;
  const version = await tx.version(run.version);
  const { graph } = version;
  const taskIds = [...(changed === "all" ? graph.tasks.keys() : changed)];

  const mapped = taskIds.filter((taskId) => changed === "all" || graph.tasks.get(taskId)?.mapped);
  const isMapOpen = await advanceMaps(tx, run, version, mapped);

  const candidates = changed === "all" ? taskIds : await childrenToDecide(tx, run, graph, taskIds);
  const changes = await planTasks(graph, candidates, (ids) => readViews(tx.db, run.id, ids));
  for (const to of new Set(changes.map((change) => change.to))) {
    const ids = changes.filter((change) => change.to === to).map((change) => change.taskId);
    await updateTasks(
      tx.db,
      run.id,
      ids,
      to === "scheduled" ? { state: to } : { state: to, ended_at: tx.now },
    );
    if (to !== "scheduled") for (const taskId of ids) emitTaskState(tx, run, taskId, to);
  }

  const isBusy =
    isMapOpen ||
    changes.some(({ to }) => to === "scheduled") ||
    (await hasOpenTasks(tx.db, run.id));
  if (!isBusy) await concludeRun(tx, run, version);
}

/** Leaves out wide joins that a glance at a few parents shows to be still waiting. */
async function childrenToDecide(
  tx: Tx,
  run: RunRow,
  graph: Graph,
  changed: readonly string[],
): Promise<string[]> {
  const children: string[] = [];
  for (const taskId of new Set(changed.flatMap(graph.children))) {
    const task = graph.tasks.get(taskId) as TaskManifest;
    if (isWideJoin(task)) {
      const glance = sampleParents(
        task,
        changed.filter((parent) => graph.children(parent).includes(taskId)),
      );
      if (
        decideTask(graph, glance, await readViews(tx.db, run.id, glance.upstream)).verdict ===
        "wait"
      )
        continue;
    }
    children.push(taskId);
  }
  return children;
}

/** Brings each expanded task in line with its items. True when one of them is still open. */
async function advanceMaps(
  tx: Tx,
  run: RunRow,
  version: Version,
  taskIds: readonly string[],
): Promise<boolean> {
  let isAnyOpen = false;
  for (const { task_id, state, width } of await taskStates(tx.db, run.id, taskIds)) {
    if (width === null || state !== "running") continue;
    const next = mappedState(await itemStates(tx.db, run.id, task_id));
    if (next === "running") {
      await refillReadyItems(tx.db, run.id, task_id);
      isAnyOpen = true;
      continue;
    }
    await updateTasks(tx.db, run.id, [task_id], { state: next, ended_at: tx.now });
    if (next === "success") await updateOutlets(tx, run, version, task_id);
    emitTaskState(tx, run, task_id, next);
  }
  return isAnyOpen;
}

/** A test run updates no asset, so trying a DAG out starts no other. */
export async function updateOutlets(
  tx: Tx,
  run: RunRow,
  version: Version,
  taskId: string,
): Promise<void> {
  if (run.test_owner !== null) return;
  for (const uri of version.graph.tasks.get(taskId)?.outlets ?? [])
    await recordAssetEvent(tx.db, run, taskId, uri, tx.now);
}

async function concludeRun(tx: Tx, run: RunRow, { graph, manifest }: Version): Promise<void> {
  const tasks = await wholeTasks(tx.db, run.id);
  const leaves = new Set(graph.leaves);
  const state = runOutcome(
    tasks.filter((task) => leaves.has(task.task_id)).map((task) => task.state as TaskState),
  );
  await endRun(tx, run, state);

  const name = state === "success" ? "onSuccess" : "onFailure";
  if (!manifest.callbacks.includes(name)) return;
  const failed = tasks.filter((task) => task.state === "failed").map((task) => task.task_id);
  const error = state === "failed" ? briefError(runFailure(run.dag_id, failed)) : undefined;
  await enqueueCallback(tx.db, run, runLogKey(run.id), name, error);
}

export async function endRun(tx: Tx, run: RunRow, state: "success" | "failed"): Promise<void> {
  // A deadline that passed just now, or while no scheduler ran, is left for its alert.
  const deadline_at =
    run.deadline_at !== null && run.deadline_at <= tx.now ? run.deadline_at : null;
  await updateRun(tx.db, run.id, { state, ended_at: tx.now, deadline_at });
  await markDagDue(tx.db, run.dag_id);
  const durationMs = tx.now - (run.started_at ?? tx.now);
  tx.emit({ kind: "run", dagId: run.dag_id, runId: run.run_id, type: run.type, state, durationMs });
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
