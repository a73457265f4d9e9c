import type { Attempt, Report } from "../execution/attempt.ts";
import { type Agenda, readAgenda } from "../store/queries/agenda.ts";
import { dueDags } from "../store/queries/dags.ts";
import type { Delivery } from "../store/queries/deliveries.ts";
import { wakeInstances } from "../store/queries/instances.ts";
import type { Lease } from "../store/queries/leases.ts";
import { appendLogs, type LogChunk } from "../store/queries/logs.ts";
import type { Tx } from "../store/store.ts";
import { raiseMissedDeadlines } from "./deadlines.ts";
import { grantDeliveries, startDeliveries } from "./deliveries.ts";
import { type ChildPlan, grantCallbacks, grantSlots, type LeaseOwner } from "./grant-slots.ts";
import { scheduleDag } from "./schedule-dag.ts";
import { settleReports } from "./settle.ts";

/** How many attempts the process can start now, and how many more tasks once it has grown. */
export interface Capacity {
  readonly tasks: number;
  readonly moreTasks: number;
  readonly callbacks: number;
  /** Without it, any idle process can run any task. */
  planChildren?(): ChildPlan;
}

export interface StepInput {
  readonly leaseOwner: LeaseOwner;
  readonly room: Capacity;
  readonly logs: readonly LogChunk[];
  readonly reports: readonly Report[];
  /** With the queue executor: those to start here. Ready tasks are then queued, and not started. */
  readonly deliveries?: readonly Lease[];
  /** False in a test, in a worker, and while shutting down. */
  readonly startsRuns: boolean;
  random(this: void): number;
}

export interface StepResult {
  readonly attempts: readonly Attempt[];
  /** To be sent to the queue. */
  readonly queued: readonly Delivery[];
  /** Tasks that wait only for room in this process. */
  readonly unserved: readonly string[];
  /** Until the next timer falls due. Infinite when none is set. */
  readonly idleMs: number;
}

/** Keeps one step short when many DAGs fall due together; the rest follow at once. */
const DAGS_PER_STEP = 50;

/**
 * One turn of the engine, in one transaction: record what ended, act on the timers that are due,
 * and hand out slots. So a task's end and its successor's start share a commit.
 */
export async function takeStep(tx: Tx, input: StepInput): Promise<StepResult> {
  const { leaseOwner, room, deliveries, startsRuns } = input;
  await appendLogs(tx.db, input.logs);
  if (input.logs.length > 0) tx.announce("progress");
  await settleReports(tx, input.reports, input.random);

  const timersOf = ({ dag, task, deadline }: Agenda): number =>
    Math.min(task ?? Infinity, ...(startsRuns ? [dag ?? Infinity, deadline ?? Infinity] : []));
  const isDue = (time: number | null): boolean => time !== null && time <= tx.now;

  let agenda = await readAgenda(tx.db);
  if (isDue(timersOf(agenda))) {
    if (isDue(agenda.task)) await wakeInstances(tx.db, tx.now);
    if (startsRuns && isDue(agenda.dag)) {
      for (const dag of await dueDags(tx.db, tx.now, DAGS_PER_STEP)) await scheduleDag(tx, dag);
    }
    if (startsRuns && isDue(agenda.deadline)) await raiseMissedDeadlines(tx);
    agenda = await readAgenda(tx.db);
  }

  const callbacks =
    agenda.hasCallbacks && room.callbacks > 0
      ? await grantCallbacks(tx, leaseOwner, room.callbacks)
      : [];
  const { attempts, unserved } = deliveries
    ? { attempts: await startDeliveries(tx, leaseOwner, deliveries), unserved: [] }
    : await grantSlots(
        tx,
        leaseOwner,
        { now: room.tasks, later: room.moreTasks },
        room.planChildren?.(),
      );
  const queued = deliveries ? await grantDeliveries(tx) : [];
  // The slots and runs that this process freed but will not use may suit another. A test's can wait for a sweep.
  if (
    !startsRuns &&
    !leaseOwner.isTest &&
    input.reports.length > 0 &&
    (!deliveries || isDue(agenda.dag))
  )
    tx.announce("work");
  return {
    attempts: [...callbacks, ...attempts],
    queued,
    unserved,
    idleMs: Math.max(0, timersOf(agenda) - tx.now),
  };
}
