import { randomUUID } from "node:crypto";
import { queueRoom } from "../scheduling/queue-room.ts";
import { leaseCallbacks } from "../store/callbacks.ts";
import {
  type Delivery,
  listDeliveries,
  queueIfReady,
  withdrawDeliveries,
} from "../store/deliveries.ts";
import { findInstance, WHOLE_TASK } from "../store/instances.ts";
import { refillReadyItems } from "../store/items.ts";
import { type Lease, type LeasedRow, type ReadyRow, startTries } from "../store/leases.ts";
import { workerOffers } from "../store/processes.ts";
import { getRun } from "../store/runs.ts";
import type { Tx } from "../store/store.ts";
import type { RunRow } from "../store/tables.ts";
import { insertTries } from "../store/tries.ts";
import { chooseTasks } from "./choose-tasks.ts";
import type { Job } from "./job.ts";
import { callbackJob, taskJob } from "./make-job.ts";

/** The process that takes the leases. A test's takes only its own runs, and a scheduler's all others. */
export interface Taker {
  readonly id: string;
  readonly host: string;
  readonly isTest: boolean;
  readonly baseUrl: string;
}

/**
 * Starts up to `room.now` ready tasks in this process. `unserved` counts those, up to `room.later`,
 * that could have started too.
 */
export async function grantSlots(
  tx: Tx,
  taker: Taker,
  room: { now: number; later: number },
): Promise<{ jobs: Job[]; unserved: number }> {
  const found = await chooseTasks(tx, {
    testOwner: taker.isTest ? taker.id : null,
    wanted: room.now + room.later,
  });
  const chosen = found.slice(0, room.now);
  const ids = chosen.map(({ row }) => row.id);
  const leased = await startTries(tx.db, { ids, token: randomUUID() }, taker.id, tx.now);
  await refillMaps(tx, leased);
  return {
    jobs: await beginJobs(tx, taker, leased, new Map(chosen.map(({ run }) => [run.id, run]))),
    unserved: found.length - chosen.length,
  };
}

/** Keeps one statement's list short. What is left follows with the next step. */
const MAX_QUEUED_PER_STEP = 256;

/** Gives ready tasks their slots, for workers to take from the queue. */
export async function grantDeliveries(tx: Tx): Promise<Delivery[]> {
  const queues = queueRoom(await workerOffers(tx.db), await listDeliveries(tx.db));
  const wanted = Math.min(
    MAX_QUEUED_PER_STEP,
    [...queues.values()].reduce((sum, room) => sum + Math.max(0, room), 0),
  );
  const rows = (await chooseTasks(tx, { testOwner: null, wanted, queues })).map(({ row }) => row);
  if (rows.length === 0) return [];
  const deliveries = await queueIfReady(
    tx.db,
    rows.map(({ id }) => id),
    randomUUID(),
  );
  await refillMaps(tx, rows);
  return deliveries;
}

/** Starts the tasks whose deliveries still hold. */
export async function claimDeliveries(
  tx: Tx,
  taker: Taker,
  deliveries: readonly Lease[],
): Promise<Job[]> {
  return beginJobs(tx, taker, await startTries(tx.db, { deliveries }, taker.id, tx.now), new Map());
}

/** Frees the slots of tasks whose queue has lost its last worker. Gives those that still wait. */
export async function reviewDeliveries(tx: Tx): Promise<Delivery[]> {
  const waiting = await listDeliveries(tx.db);
  if (waiting.length === 0) return [];
  const served = queueRoom(await workerOffers(tx.db), []);
  await withdrawDeliveries(
    tx.db,
    waiting.filter(({ queue }) => !served.has(queue)).map(({ id }) => id),
  );
  return waiting.filter(({ queue }) => served.has(queue));
}

async function refillMaps(
  tx: Tx,
  taken: readonly Pick<ReadyRow, "run" | "task_id" | "map_index">[],
): Promise<void> {
  const items = taken.filter((row) => row.map_index !== WHOLE_TASK);
  for (const { run, task_id } of new Map(
    items.map((row) => [`${row.run} ${row.task_id}`, row]),
  ).values()) {
    await refillReadyItems(tx.db, run, task_id);
  }
}

async function beginJobs(
  tx: Tx,
  taker: Taker,
  leased: readonly LeasedRow[],
  runs: Map<number, RunRow>,
): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const row of leased) {
    const run = runs.get(row.run) ?? (await getRun(tx.db, row.run));
    runs.set(run.id, run);
    const { graph } = await tx.version(run.version);
    jobs.push(taskJob(run, graph.tasks.get(row.task_id), row, tx.now));
    if (row.resumes_try) continue;
    tx.emit({
      kind: "task",
      dagId: run.dag_id,
      runId: run.run_id,
      taskId: row.task_id,
      mapIndex: row.map_index,
      state: "running",
      tryNumber: row.try_number,
    });
  }
  const fresh = jobs.filter((job) => !job.resumesTry);
  await insertTries(
    tx.db,
    fresh.map(({ key, version }) => ({
      ...key,
      state: "running",
      version,
      host: taker.host,
      started_at: tx.now,
    })),
  );
  return jobs;
}

/** Callbacks need no pool slot, so an alert goes out however busy the tasks are. */
export async function grantCallbacks(tx: Tx, taker: Taker, limit: number): Promise<Job[]> {
  const testOwner = taker.isTest ? taker.id : null;
  const rows = await leaseCallbacks(tx.db, {
    owner: taker.id,
    token: randomUUID(),
    testOwner,
    limit,
  });
  const jobs: Job[] = [];
  for (const row of rows.toSorted((a, b) => a.id - b.id)) {
    const instance = await findInstance(tx.db, row.run, row.task_id, row.map_index);
    jobs.push(
      callbackJob(
        await getRun(tx.db, row.run),
        row,
        instance?.clear_count ?? 0,
        taker.baseUrl,
        tx.now,
      ),
    );
  }
  return jobs;
}
