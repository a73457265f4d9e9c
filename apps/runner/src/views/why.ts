// Says why something has not run. It asks the same pure functions that the scheduler asks.
import { MillraceError } from "@millrace/core";
import {
  decideTask,
  type ErrorRecord,
  isFinal,
  type TaskManifest,
  type TaskState,
} from "@millrace/core/engine";
import { listed } from "../listed.ts";
import { readViews } from "../runs/advance-run.ts";
import {
  asQueuedRun,
  asSlotUser,
  readDagOccupancy,
  readSlotHolders,
  readSlotLimits,
} from "../runs/limits.ts";
import { hasLiveScheduler, hasWorkerFor } from "../runs/live-processes.ts";
import { requireInstance, requireLoadedDag } from "../runs/lookup.ts";
import { dueIntervals } from "../scheduling/due-intervals.ts";
import { instanceName } from "../scheduling/instance-name.ts";
import { runBlocker } from "../scheduling/run-start.ts";
import { slotBlocker } from "../scheduling/slots.ts";
import { unusedUpdates } from "../store/queries/assets.ts";
import { findBackfill } from "../store/queries/backfills.ts";
import { cursorOf } from "../store/queries/dags.ts";
import {
  findInstance,
  type InstanceRow,
  WHOLE_TASK,
  wholeTasks,
} from "../store/queries/instances.ts";
import { firstItemIn } from "../store/queries/items.ts";
import { listPools } from "../store/queries/pools.ts";
import { firstOpenRun } from "../store/queries/runs.ts";
import { listTries } from "../store/queries/tries.ts";
import type { DagRow, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import {
  atTime,
  noScheduler,
  pausedReason,
  type Reason,
  runBlockerReason,
  slotBlockerReason,
  upstreamReason,
} from "./reasons.ts";

/** Open states, the most telling first. */
const TELLING_STATES = [
  "scheduled",
  "queued",
  "running",
  "up_for_retry",
  "up_for_reschedule",
  "pending",
] as const;

export async function whyDag(reader: Reader, dag: DagRow, now: number): Promise<Reason> {
  const subject = `DAG "${dag.dag_id}"`;
  if (dag.status !== "active") return whyNotLoaded(reader, dag);
  const { manifest } = await reader.version(dag.version);
  const { schedule } = manifest.timetable;
  const open = await firstOpenRun(reader.db, dag.dag_id);
  if (open) return whyRun(reader, dag, open, now);
  if (schedule.kind === "none")
    return {
      kind: "no-schedule",
      sentence: `${subject} has no schedule; start a run with: millrace dags trigger ${dag.dag_id}`,
    };
  if (dag.is_paused) return pausedReason(subject, dag.dag_id);

  let waiting: Reason | undefined;
  if (schedule.kind === "assets") {
    const updated = new Set((await unusedUpdates(reader.db, dag.dag_id)).map(({ uri }) => uri));
    const awaited = schedule.uris.filter((uri) => !updated.has(uri));
    if (awaited.length > 0)
      waiting = {
        kind: "assets",
        sentence: `${subject} waits for a task to update ${listed(awaited)}.`,
      };
  } else {
    const { create, next } = dueIntervals(manifest, cursorOf(dag), 0, now);
    if (create.length === 0 && !next)
      return {
        kind: "schedule-ended",
        sentence: `The schedule of ${subject} has ended; change its schedule or endDate, or trigger a run.`,
      };
    if (create.length === 0 && next)
      waiting = {
        kind: "not-due",
        sentence: `${subject} is not yet due: its next run starts when its interval ends, at ${atTime(next.end, now)}.`,
      };
  }
  if (await hasLiveScheduler(reader.db, now))
    return (
      waiting ?? { kind: "starting", sentence: `${subject} is due, and its run is about to start.` }
    );
  return waiting
    ? {
        ...waiting,
        sentence: `${waiting.sentence} No scheduler is running, though; start one with: millrace standalone`,
      }
    : noScheduler(`${subject} is due, and`);
}

export async function whyRun(
  reader: Reader,
  dag: DagRow,
  run: RunRow,
  now: number,
): Promise<Reason> {
  const subject = `Run "${run.run_id}"`;
  if (run.state === "queued") {
    const backfill =
      run.backfill === null ? undefined : await findBackfill(reader.db, run.backfill);
    const blocker = runBlocker(
      asQueuedRun(run, backfill?.max_active_runs ?? null),
      await readDagOccupancy(reader, dag),
    );
    if (blocker?.kind === "not-loaded") return whyNotLoaded(reader, dag);
    if (blocker?.kind !== "paused" && !(await hasLiveScheduler(reader.db, now)))
      return noScheduler(subject);
    return blocker
      ? runBlockerReason(subject, dag.dag_id, blocker)
      : { kind: "starting", sentence: `${subject} is about to start.` };
  }
  if (run.state === "success")
    return { kind: "success", sentence: `${subject} has succeeded; nothing waits.` };

  const tasks = await wholeTasks(reader.db, run.id);
  const states = run.state === "failed" ? (["failed"] as const) : TELLING_STATES;
  const telling = states.map((state) => tasks.find((task) => task.state === state)).find(Boolean);
  if (!telling)
    return {
      kind: run.state,
      sentence: `${subject} was cancelled or marked as failed; clear it to run it again.`,
    };
  const reason = await whyInstance(reader, run, telling, now);
  return {
    ...reason,
    sentence: `${subject} ${run.state === "failed" ? "has failed" : "is running"}. ${reason.sentence}`,
  };
}

export async function whyTask(
  reader: Reader,
  dag: DagRow,
  run: RunRow,
  task: { taskId: string; mapIndex?: number },
  now: number,
): Promise<Reason> {
  const { taskId, mapIndex = WHOLE_TASK } = task;
  const isKnown = (await reader.version(run.version)).graph.tasks.has(taskId);
  const row = await findInstance(reader.db, run.id, taskId, mapIndex);
  if (
    isKnown &&
    (row ? run.state === "queued" && !isFinal(row.state as TaskState) : mapIndex === WHOLE_TASK)
  )
    return whyRun(reader, dag, run, now);
  return whyInstance(reader, run, await requireInstance(reader, run, taskId, mapIndex), now);
}

async function whyNotLoaded({ db }: Reader, dag: DagRow): Promise<Reason> {
  const sentence = await requireLoadedDag(db, dag.dag_id).then(
    () => `DAG "${dag.dag_id}" has just loaded again.`,
    (error: unknown) =>
      MillraceError.is(error) ? `${error.message} ${error.remedy}` : Promise.reject(error),
  );
  return { kind: "not-loaded", sentence };
}

async function whyInstance(
  reader: Reader,
  run: RunRow,
  row: InstanceRow,
  now: number,
): Promise<Reason> {
  const { db } = reader;
  const { state } = row;
  const subject = `Task "${instanceName({ taskId: row.task_id, mapIndex: row.map_index })}"`;
  const says = (rest: string): Reason => ({ kind: state, sentence: `${subject} ${rest}` });
  const clear = `run it again with: millrace tasks clear ${run.dag_id} --run-id ${run.run_id} --only-failed`;

  if (row.is_marked)
    return says(`was marked as ${state} by hand, or its run was; clear it to run it again.`);
  if (state === "success") return says("has succeeded.");
  const item = row.width
    ? await firstItemIn(
        db,
        run.id,
        row.task_id,
        state === "running" ? TELLING_STATES : ["failed", "skipped"],
      )
    : undefined;
  if (item) return whyInstance(reader, run, item, now);
  if (state === "failed") {
    const error = (await listTries(db, row)).at(-1)?.error;
    return says(
      `failed${error ? ` (${(JSON.parse(error) as ErrorRecord).message.split("\n", 1)[0]})` : ""}; ${clear}`,
    );
  }
  if (state === "skipped" && row.try_number > row.tries_before)
    return says("ran, and skipped itself; its log says why.");

  const isOpen = !isFinal(state as TaskState);
  if (isOpen && run.test_owner === null && !(await hasLiveScheduler(db, now)))
    return noScheduler(subject);
  if (state === "running")
    return says(
      `has been running since ${atTime(row.started_at ?? now, Infinity)}, as try ${row.try_number}.`,
    );
  if (state === "queued")
    return says(`has a slot, and waits in the queue "${row.queue}" for a worker to have room.`);
  if (state === "up_for_retry")
    return says(
      `failed try ${row.try_number}, and is retried at ${atTime(row.wake_at ?? now, now)}; clear it to retry now.`,
    );
  if (state === "up_for_reschedule")
    return says(
      `is a sensor whose condition is not met yet; it looks again at ${atTime(row.wake_at ?? now, now)}.`,
    );

  if (state === "scheduled" || row.map_index !== WHOLE_TASK) {
    const user = asSlotUser(row);
    const blocker = slotBlocker(
      user,
      await readSlotLimits(reader, run, row, await listPools(db)),
      await readSlotHolders(db),
    );
    if (blocker) return slotBlockerReason(subject, user, blocker);
    if (run.test_owner === null && !(await hasWorkerFor(db, row.queue, now))) {
      return {
        kind: "no-worker",
        sentence: `${subject} is ready, but no worker takes the queue "${row.queue}"; start one with: millrace worker --queues ${row.queue}`,
      };
    }
    return {
      kind: "no-process",
      sentence: `${subject} is ready and waits for a free task process; MILLRACE_PARALLELISM sets how many there are.`,
    };
  }

  const { graph } = await reader.version(run.version);
  const task = graph.tasks.get(row.task_id) as TaskManifest;
  const views = await readViews(db, run.id, task.upstream);
  const parents = decideTask(graph, task, views).because.map(
    (taskId) => [taskId, views.get(taskId)?.state ?? "pending"] as const,
  );
  return upstreamReason(subject, task, state === "removed" ? "pending" : state, parents);
}
