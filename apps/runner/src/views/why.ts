// Says why something has not run. It asks the same pure functions that the scheduler asks.
import { MillraceError } from "@millrace/core";
import {
  decideTask,
  type ErrorRecord,
  isFinal,
  type TaskManifest,
  type TaskState,
} from "@millrace/core/engine";
import { instanceName } from "../instance-name.ts";
import { readViews } from "../runs/advance-run.ts";
import {
  asQueuedRun,
  asSlotUser,
  readDagOccupancy,
  readSlotHolders,
  slotLimitsOf,
} from "../runs/limits.ts";
import { hasWorkerFor, schedulingStatus } from "../runs/live-processes.ts";
import { requireDag, requireInstance, requireLoadedDag, requireRun } from "../runs/lookup.ts";
import { dateIn, runsOfDate } from "../runs/run-dates.ts";
import { pastBlocker } from "../runs/other-runs.ts";
import { dueIntervals } from "../scheduling/due-intervals.ts";
import { runBlocker } from "../scheduling/run-start.ts";
import { slotBlocker, slotsOf } from "../scheduling/slots.ts";
import { findBackfill } from "../store/queries/backfills.ts";
import { dagsAheadOfClock } from "../store/queries/clock-jump.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { listFaults } from "../store/queries/faults.ts";
import {
  findInstance,
  type InstanceRow,
  WHOLE_TASK,
  wholeTasks,
} from "../store/queries/instances.ts";
import { hasItemChanges } from "../store/queries/item-changes.ts";
import { firstItemIn } from "../store/queries/items.ts";
import { listPools } from "../store/queries/pools.ts";
import { findRun, firstOpenRun } from "../store/queries/runs.ts";
import { readyWideTask } from "../store/queries/ready.ts";
import { listTries } from "../store/queries/tries.ts";
import type { DagRow, RunRow } from "../store/schema/tables.ts";
import type { Reader, Store } from "../store/store.ts";
import {
  atTime,
  byHandReason,
  clockReason,
  faultReason,
  noScheduler,
  pausedReason,
  type Reason,
  reasonFields,
  runBlockerReason,
  slotBlockerReason,
  START_SCHEDULER,
  stuckText,
  upstreamReason,
} from "./reasons.ts";
import { keptSlotsReason, pastReason, timeoutReason } from "./rule-reasons.ts";
import { skippedByBranch } from "./skipped-by.ts";
import { defineView } from "./view.ts";
import { whyInGroup } from "./why-in-group.ts";
import { whyAssets } from "./why-assets.ts";
import { whyNoRun } from "./why-interval.ts";
import { whyOtherDag } from "./why-other-dag.ts";
import { whyWaiting, withStateHeld } from "./why-waiting.ts";

/** `why` explains a running run by its first task in the first of these states that has any. */
const TELLING_STATES = [
  "scheduled",
  "queued",
  "running",
  "up_for_retry",
  "up_for_reschedule",
  "pending",
] as const;

interface Subject {
  readonly dagId: string;
  /** A run's id or a date. With no `taskId` it may also name a task of the latest run. */
  readonly runOrDate?: string;
  readonly taskId?: string;
  readonly mapIndex?: number;
}

export const viewWhy = defineView(async ({ store }, subject: Subject) =>
  reasonFields(await explain(store, subject, await store.now())),
);

async function explain(store: Store, subject: Subject, now: number): Promise<Reason> {
  const { dagId, runOrDate, mapIndex } = subject;
  const dag = await requireDag(store.db, dagId);
  if (runOrDate === undefined) return whyDag(store, dag, now);
  const namesTask =
    subject.taskId === undefined &&
    (await store.version(dag.version)).graph.tasks.has(runOrDate) &&
    !(await findRun(store.db, dagId, runOrDate));
  const taskId = namesTask ? runOrDate : subject.taskId;
  const absent = !namesTask && (await whyDateHasNoRun(store, dag, runOrDate, now));
  if (absent) return absent;
  const run = await requireRun(store, { dagId, runOrDate: namesTask ? undefined : runOrDate });
  return taskId === undefined
    ? whyRun(store, dag, run, now)
    : whyTask(store, dag, run, { taskId, mapIndex }, now);
}

async function whyDateHasNoRun(
  store: Store,
  dag: DagRow,
  text: string,
  now: number,
): Promise<Reason | undefined> {
  if (!/^\d{4}-/.test(text) || (await findRun(store.db, dag.dag_id, text))) return undefined;
  const date = await dateIn(store, dag, { text, field: "The date" });
  if ((await runsOfDate(store.db, dag.dag_id, date)).length > 0) return undefined;
  const reason = dag.status === "active" ? await whyNoRun(store, dag, date, now) : "due";
  return reason === "due" ? whyDag(store, dag, now) : reason;
}

export async function whyDag(store: Store, dag: DagRow, now: number): Promise<Reason> {
  const subject = `DAG "${dag.dag_id}"`;
  if (dag.status !== "active") return whyNotLoaded(store, dag);
  const { manifest } = await store.version(dag.version);
  const { schedule } = manifest.timetable;
  const held =
    (await whySetAside(store, dag.dag_id, null, now)) ??
    (await whyAhead(store, subject, dag.dag_id, now));
  if (held) return held;
  const open = await firstOpenRun(store.db, dag.dag_id);
  if (open) return whyRun(store, dag, open, now);
  if (schedule.kind === "none")
    return {
      kind: "no-schedule",
      text: `${subject} has no schedule`,
      remedy: { words: "start a run with", command: `millrace dags trigger ${dag.dag_id}` },
    };
  if (dag.is_paused) return pausedReason(subject, dag.dag_id);

  let waiting: Reason | undefined;
  if (schedule.kind === "assets") {
    waiting = await whyAssets(store.db, manifest, schedule.condition);
  } else {
    const { create, next } = dueIntervals(manifest, cursorOf(dag), 0, now);
    if (create.length === 0 && !next)
      return {
        kind: "schedule-ended",
        text: `The schedule of ${subject} has ended; change its schedule or endDate, or trigger a run.`,
      };
    if (create.length === 0 && next)
      waiting = {
        kind: "not-due",
        text: `${subject} is not yet due: its next run starts when its interval ends, at ${atTime(next.end, now)}.`,
      };
  }
  const idle = await whyNotScheduled(store, waiting ? subject : `${subject} is due, and`, now);
  if (waiting && idle?.kind === "no-scheduler")
    return {
      ...waiting,
      text: `${waiting.text} No scheduler is running, though`,
      remedy: START_SCHEDULER,
    };
  return (
    idle ??
    waiting ?? { kind: "starting", text: `${subject} is due, and its run is about to start.` }
  );
}

export async function whyRun(store: Store, dag: DagRow, run: RunRow, now: number): Promise<Reason> {
  const subject = `Run "${run.run_id}"`;
  if (await hasItemChanges(store.db, run.id))
    return (
      (await whySetAside(store, dag.dag_id, run.run_id, now, "run")) ??
      whyChanging(store, subject, now)
    );
  if (run.state === "queued") {
    const backfill = run.backfill === null ? undefined : await findBackfill(store.db, run.backfill);
    const blocker = runBlocker(
      asQueuedRun(run, backfill?.max_active_runs ?? null),
      await readDagOccupancy(store, dag),
    );
    if (blocker?.kind === "not-loaded") return whyNotLoaded(store, dag);
    const idle =
      blocker?.kind !== "paused" &&
      ((await whyNotScheduled(store, subject, now)) ??
        (await whySetAside(store, dag.dag_id, run.run_id, now)));
    if (idle) return idle;
    // No end of a parked run is in sight, so what it waits for is the reason.
    const parked =
      blocker && "runIds" in blocker && (await firstIfAllParked(store, dag, blocker.runIds));
    if (parked)
      return {
        ...(await whyRun(store, dag, parked, now)),
        lead: `${subject} is queued behind run "${parked.run_id}".`,
      };
    return blocker
      ? runBlockerReason(subject, dag.dag_id, blocker)
      : { kind: "starting", text: `${subject} is about to start.` };
  }
  const byHand = byHandReason(subject, run);
  if (byHand) return withStateHeld(byHand, run);
  if (run.state === "success")
    return withStateHeld(
      { kind: "success", text: `${subject} has succeeded; nothing waits.` },
      run,
    );

  const setAside =
    run.state === "running" && (await whySetAside(store, dag.dag_id, run.run_id, now, "run"));
  if (setAside) return setAside;
  const { graph, manifest } = await store.version(run.version);
  if (run.state === "failed" && run.timed_out)
    return timeoutReason(subject, run, manifest.runTimeoutMs);
  const tasks = (await wholeTasks(store.db, run.id)).filter(
    ({ task_id }) => run.state !== "failed" || !graph.tasks.get(task_id)?.mayFail,
  );
  // In a parked run, the maps of a mapped group are running only in name.
  const open = run.is_parked ? (["pending"] as const) : TELLING_STATES;
  const states = run.state === "failed" ? (["failed", "upstream_failed"] as const) : open;
  const telling = states.map((state) => tasks.find((task) => task.state === state)).find(Boolean);
  if (!telling)
    return {
      kind: run.state,
      text: `${subject} was cancelled or marked as failed; clear it to run it again.`,
    };
  const reason = await whyInstance(store, run, telling, now);
  const stopped = run.timed_out ? "has timed out" : "was cancelled or marked";
  const going = run.ends_as === null ? "is running" : `${stopped}, and ends after its teardowns`;
  return { ...reason, lead: `${subject} ${run.state === "failed" ? "has failed" : going}.` };
}

async function firstIfAllParked(
  store: Store,
  dag: DagRow,
  runIds: readonly string[],
): Promise<RunRow | undefined> {
  const runs = (await readDagOccupancy(store, dag)).running.filter(({ runId }) =>
    runIds.includes(runId),
  );
  const [first] = runs.sort((a, b) => a.start - b.start);
  return first && runs.every(({ isParked }) => isParked)
    ? findRun(store.db, dag.dag_id, first.runId)
    : undefined;
}

export async function whyTask(
  store: Store,
  dag: DagRow,
  run: RunRow,
  task: { taskId: string; mapIndex?: number },
  now: number,
): Promise<Reason> {
  const { taskId, mapIndex = WHOLE_TASK } = task;
  const isKnown = (await store.version(run.version)).graph.tasks.has(taskId);
  const row = await findInstance(store.db, run.id, taskId, mapIndex);
  if (
    isKnown &&
    (row
      ? !isFinal(row.state as TaskState) &&
        (run.state === "queued" || (await hasItemChanges(store.db, run.id)))
      : mapIndex === WHOLE_TASK)
  )
    return whyRun(store, dag, run, now);
  return whyInstance(store, run, await requireInstance(store, run, taskId, mapIndex), now);
}

async function whyChanging(store: Store, subject: string, now: number): Promise<Reason> {
  const text = `${subject} waits while the items of a large map are written, which takes a few seconds.`;
  return (await whyNotScheduled(store, subject, now)) ?? { kind: "items-changing", text };
}

async function whyNotScheduled(
  store: Store,
  subject: string,
  now: number,
): Promise<Reason | undefined> {
  const status = await schedulingStatus(store);
  if (status.kind !== "stuck") return status.kind === "healthy" ? undefined : noScheduler(subject);
  const { message, remedy } = stuckText(status, now);
  return {
    kind: "scheduler-stuck",
    text: `${subject} waits because scheduling is stuck. ${message} ${remedy}`,
  };
}

/** Finds an error that holds back this run or, unless `only` says otherwise, the DAG's scheduling. */
async function whySetAside(
  { db }: Store,
  dagId: string,
  runId: string | null,
  now: number,
  only?: "run",
): Promise<Reason | undefined> {
  const fault = (await listFaults(db, dagId)).find((each) =>
    each.kind === "run" ? each.runId === runId : each.kind === "schedule" && !only,
  );
  return fault && faultReason(fault, now);
}

async function whyAhead(
  { db }: Reader,
  subject: string,
  dagId: string,
  now: number,
): Promise<Reason | undefined> {
  const reachedAt = (await dagsAheadOfClock(db, now, dagId)).get(dagId);
  return reachedAt === undefined ? undefined : clockReason(subject, dagId, reachedAt, now);
}

async function whyNotLoaded({ db }: Reader, dag: DagRow): Promise<Reason> {
  const text = await requireLoadedDag(db, dag.dag_id).then(
    () => `DAG "${dag.dag_id}" has just loaded again.`,
    (error: unknown) =>
      MillraceError.is(error) ? `${error.message} ${error.remedy}` : Promise.reject(error),
  );
  return { kind: "not-loaded", text };
}

async function whyInstance(
  store: Store,
  run: RunRow,
  row: InstanceRow,
  now: number,
): Promise<Reason> {
  const { db } = store;
  const { state } = row;
  const subject = `Task "${instanceName({ taskId: row.task_id, mapIndex: row.map_index })}"`;
  const says = (rest: string): Reason => ({ kind: state, text: `${subject} ${rest}` });

  const version = await store.version(run.version);
  if (run.timed_out && row.is_marked && state !== "success")
    return timeoutReason(subject, run, version.manifest.runTimeoutMs);
  if (row.is_marked)
    return says(`was marked as ${state} by hand, or its run was; clear it to run it again.`);
  if (state === "success") return says("has succeeded.");
  const item = row.width
    ? await firstItemIn(
        db,
        run.id,
        row.task_id,
        state === "running" ? TELLING_STATES : ["failed", "upstream_failed", "skipped"],
      )
    : undefined;
  if (item) return whyInstance(store, run, item, now);
  if (state === "failed") {
    const stored = (await listTries(db, row)).at(-1)?.error;
    const error = stored ? (JSON.parse(stored) as ErrorRecord) : undefined;
    const cause = error ? ` (${error.message.split("\n", 1)[0]})` : "";
    const clear = `millrace tasks clear ${run.dag_id} --run-id ${run.run_id}`;
    const failed = says(`failed${cause}`);
    // To repeat only this task would mix results from the old packages and the new.
    return error?.code === "dag/packages-changed"
      ? {
          ...failed,
          kind: "packages-changed",
          remedy: { words: "repeat the whole run with", command: clear },
        }
      : { ...failed, remedy: { words: "run it again with", command: `${clear} --only-failed` } };
  }
  if (state === "skipped" && row.try_number > row.tries_before)
    return says("ran, and skipped itself; its log says why.");

  const waiting = await whyWaiting(db, subject, row, now);
  if (waiting) return waiting;
  const isOpen = !isFinal(state as TaskState);
  const idle = isOpen && run.test_owner === null && (await whyNotScheduled(store, subject, now));
  if (idle) return idle;
  const setAside =
    isOpen && state !== "running" && (await whySetAside(store, run.dag_id, run.run_id, now, "run"));
  if (setAside) return setAside;
  if (state === "running")
    return says(
      `has been running since ${atTime(row.started_at ?? now, Infinity)}, as try ${row.try_number}.`,
    );
  if (state === "queued")
    return says(`has a slot, and waits in the queue "${row.queue}" for a worker to have room.`);
  const ahead = row.wake_at !== null && (await whyAhead(store, subject, run.dag_id, now));
  if (ahead) return ahead;
  if (state === "up_for_retry")
    return says(
      `failed try ${row.try_number}, and is retried at ${atTime(row.wake_at ?? now, now)}; clear it to retry now.`,
    );
  const otherDag = state === "up_for_reschedule" && (await whyOtherDag(store, subject, run, row));
  if (otherDag) return otherDag;
  if (state === "up_for_reschedule")
    return says(
      `is a sensor whose condition is not met yet; it looks again at ${atTime(row.wake_at ?? now, now)}.`,
    );

  const held = await whyInGroup(db, (await store.version(run.version)).graph, row, subject);
  if (held) return held;
  if (state === "scheduled" || row.map_index !== WHOLE_TASK) {
    const user = asSlotUser(row);
    const limits = slotLimitsOf(version, row, await listPools(db));
    const holders = await readSlotHolders(db);
    const blocker = slotBlocker(user, limits, holders);
    if (blocker) return slotBlockerReason(subject, user, blocker);
    if (run.test_owner === null && !(await hasWorkerFor(db, row.queue, now))) {
      return {
        kind: "no-worker",
        text: `${subject} is ready, but no worker takes the queue "${row.queue}"`,
        remedy: { words: "start one with", command: `millrace worker --queues ${row.queue}` },
      };
    }
    const size = limits.poolSlots ?? 0;
    const held = slotsOf(holders.filter(({ pool }) => pool === row.pool));
    const wide =
      Number.isFinite(size) && (await readyWideTask(db, row.pool, size - held + 1, size));
    if (wide)
      return keptSlotsReason(subject, row.pool, `${wide.dag_id}.${wide.task_id}`, wide.pool_slots);
    return {
      kind: "no-process",
      text: `${subject} is ready and waits for a free task process; MILLRACE_PARALLELISM sets how many there are.`,
    };
  }

  const { graph } = version;
  const task = graph.tasks.get(row.task_id) as TaskManifest;
  const named =
    state === "skipped" &&
    (await skippedByBranch(db, await store.version(run.version), row, subject));
  if (named) return named;
  const views = await readViews(db, run.id, graph.parents([task.id]));
  const { verdict, because } = decideTask(graph, task, views);
  if (verdict === "run" && state === "skipped" && task.latestOnly)
    return {
      ...says("was skipped, since it has latestOnly and a later interval was due."),
      kind: "latest-only",
    };
  if (verdict === "run" && state === "pending" && task.dependsOnPast) {
    const blocker = await pastBlocker(db, run, version, task);
    if (blocker) return pastReason(subject, run.dag_id, blocker);
    return {
      ...says("goes on when the earlier runs leave room under the DAG's maxActiveRuns."),
      kind: "dag-full",
    };
  }
  if (verdict === "run" && run.timed_out)
    return timeoutReason(subject, run, version.manifest.runTimeoutMs);
  const parents = because.map((taskId) => [taskId, views.get(taskId)?.state ?? "pending"] as const);
  return upstreamReason(subject, graph, task, state === "removed" ? "pending" : state, parents);
}
