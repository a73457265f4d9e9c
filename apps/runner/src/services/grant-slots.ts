import { randomUUID } from "node:crypto";
import { leaseCallbacks } from "../store/callbacks.ts";
import { findInstance, WHOLE_TASK } from "../store/instances.ts";
import { refillReadyItems } from "../store/items.ts";
import { type LeasedRow, type ReadyRow, startTries } from "../store/leases.ts";
import { getRun, type RunReader, runReader } from "../store/runs.ts";
import type { Tx } from "../store/store.ts";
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

function testOwnerOf({ id, isTest }: Taker): string | null {
  return isTest ? id : null;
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
  const runOf = runReader(tx.db);
  const search = { testOwner: testOwnerOf(taker), wanted: room.now + room.later };
  const found = await chooseTasks(tx, search, runOf);
  const ids = found.slice(0, room.now).map(({ id }) => id);
  const leased = await startTries(tx.db, { ids, token: randomUUID() }, taker.id, tx.now);
  await refillMaps(tx, leased);
  return { jobs: await beginJobs(tx, taker, leased, runOf), unserved: found.length - ids.length };
}

export async function refillMaps(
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

export async function beginJobs(
  tx: Tx,
  taker: Taker,
  leased: readonly LeasedRow[],
  runOf: RunReader,
): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const row of leased) {
    const run = await runOf(row.run);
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
  const rows = await leaseCallbacks(tx.db, {
    owner: taker.id,
    token: randomUUID(),
    testOwner: testOwnerOf(taker),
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
