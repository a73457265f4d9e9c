import { randomUUID } from "node:crypto";
import type { Attempt } from "../execution/attempt.ts";
import { callbackAttempt, taskAttempt } from "../execution/make-attempt.ts";
import { leaseCallbacks } from "../store/queries/callbacks.ts";
import { findInstance, WHOLE_TASK } from "../store/queries/instances.ts";
import { refillReadyItems } from "../store/queries/items.ts";
import { type LeasedRow, type ReadyRow, startTries } from "../store/queries/leases.ts";
import { getRun, runReader, type RunReader } from "../store/queries/runs.ts";
import { insertTries } from "../store/queries/tries.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Tx } from "../store/store.ts";
import { chooseTasks } from "./choose-tasks.ts";

/** The process that takes the leases. A test's takes only its own runs, and a scheduler's all others. */
export interface LeaseOwner {
  readonly id: string;
  readonly host: string;
  readonly isTest: boolean;
  readonly baseUrl: string;
}

function testOwnerOf({ id, isTest }: LeaseOwner): string | null {
  return isTest ? id : null;
}

/** Tells, for one task after another, whether a process that may run its version's code is left. */
export type ChildPlan = (version: Version) => boolean;

/**
 * Starts up to `room.now` ready tasks in this process. `unserved` has the runtime of each task, up to
 * `room.later`, that could have started too and waits for a process.
 */
export async function grantSlots(
  tx: Tx,
  leaseOwner: LeaseOwner,
  room: { now: number; later: number },
  hasChildFor: ChildPlan = () => true,
): Promise<{ attempts: Attempt[]; unserved: string[] }> {
  const runOf = runReader(tx.db);
  const search = { testOwner: testOwnerOf(leaseOwner), wanted: room.now + room.later };
  const ids: number[] = [];
  const unserved: string[] = [];
  for (const row of await chooseTasks(tx, search, runOf)) {
    const version = await tx.version((await runOf(row.run)).version);
    if (ids.length < room.now && hasChildFor(version)) ids.push(row.id);
    else unserved.push(version.manifest.runtime);
  }
  const leased = await startTries(tx.db, { ids, token: randomUUID() }, leaseOwner.id, tx.now);
  await refillMaps(tx, leased);
  return { attempts: await beginAttempts(tx, leaseOwner, leased, runOf), unserved };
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

export async function beginAttempts(
  tx: Tx,
  leaseOwner: LeaseOwner,
  leased: readonly LeasedRow[],
  runOf: RunReader,
): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for (const row of leased) {
    const run = await runOf(row.run);
    const { graph } = await tx.version(run.version);
    attempts.push(taskAttempt(run, graph.tasks.get(row.task_id), row, tx.now));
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
  const fresh = attempts.filter((attempt) => !attempt.resumesTry);
  await insertTries(
    tx.db,
    fresh.map(({ key, version }) => ({
      ...key,
      state: "running",
      version,
      host: leaseOwner.host,
      started_at: tx.now,
    })),
  );
  return attempts;
}

/** Callbacks need no pool slot, so an alert goes out however busy the tasks are. */
export async function grantCallbacks(
  tx: Tx,
  leaseOwner: LeaseOwner,
  limit: number,
): Promise<Attempt[]> {
  const rows = await leaseCallbacks(tx.db, {
    owner: leaseOwner.id,
    token: randomUUID(),
    testOwner: testOwnerOf(leaseOwner),
    limit,
  });
  const attempts: Attempt[] = [];
  for (const row of rows.toSorted((a, b) => a.id - b.id)) {
    const instance = await findInstance(tx.db, row.run, row.task_id, row.map_index);
    attempts.push(
      callbackAttempt(
        await getRun(tx.db, row.run),
        row,
        instance?.clear_count ?? 0,
        leaseOwner.baseUrl,
        tx.now,
      ),
    );
  }
  return attempts;
}
