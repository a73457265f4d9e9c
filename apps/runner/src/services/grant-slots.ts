import { randomUUID } from "node:crypto";
import {
  type SlotHolder,
  type SlotLimits,
  type SlotUser,
  slotBlocker,
} from "../scheduling/slots.ts";
import { leaseCallbacks } from "../store/callbacks.ts";
import { findInstance, WHOLE_TASK } from "../store/instances.ts";
import { refillReadyItems } from "../store/items.ts";
import {
  type Exclusions,
  leaseHolders,
  type ReadyRow,
  readyInstances,
  startIfReady,
} from "../store/leases.ts";
import { listPools } from "../store/pools.ts";
import { getRun } from "../store/runs.ts";
import type { Reader, Tx } from "../store/store.ts";
import type { Db, RunRow } from "../store/tables.ts";
import { insertTries } from "../store/tries.ts";
import type { Job } from "./job.ts";
import { callbackJob, taskJob } from "./make-job.ts";

/** The process that takes the leases. A test's takes only its own runs, and a scheduler's all others. */
export interface Taker {
  readonly id: string;
  readonly host: string;
  readonly isTest: boolean;
  readonly baseUrl: string;
}

export function asSlotUser(row: ReadyRow): SlotUser {
  return {
    run: row.run,
    dagId: row.dag_id,
    taskId: row.task_id,
    mapIndex: row.map_index,
    pool: row.pool,
  };
}

export async function readSlotHolders(db: Db): Promise<SlotHolder[]> {
  return (await leaseHolders(db)).map((row) => ({
    ...asSlotUser(row),
    isStopping: row.state !== "running" && row.state !== "queued",
  }));
}

export async function readSlotLimits(
  reader: Reader,
  run: RunRow,
  row: ReadyRow,
  pools: readonly { name: string; slots: number }[],
): Promise<SlotLimits> {
  const { manifest, graph } = await reader.version(run.version);
  const poolSlots = pools.find((pool) => pool.name === row.pool)?.slots;
  return {
    // A DAG can be tried out before anyone has set up its pools.
    poolSlots: poolSlots ?? (run.test_owner === null ? undefined : Infinity),
    maxActiveTasks: manifest.maxActiveTasks,
    concurrency: graph.tasks.get(row.task_id)?.concurrency ?? null,
  };
}

/**
 * Starts up to `room.now` ready tasks, the most urgent first. `unserved` counts those, up to
 * `room.later`, that could have started too.
 */
export async function grantSlots(
  tx: Tx,
  taker: Taker,
  room: { now: number; later: number },
): Promise<{ jobs: Job[]; unserved: number }> {
  const chosen = await chooseTasks(tx, taker, room.now + room.later);
  const jobs: Job[] = [];
  const maps = new Map<string, ReadyRow>();
  for (const { row, run } of chosen.slice(0, room.now)) {
    const leased = await startIfReady(tx.db, { id: row.id, token: randomUUID() }, taker.id, tx.now);
    if (!leased) continue;
    const { graph } = await tx.version(run.version);
    jobs.push(taskJob(run, graph.tasks.get(row.task_id), leased, tx.now));
    if (row.map_index !== WHOLE_TASK) maps.set(`${row.run} ${row.task_id}`, row);
    if (leased.resumes_try) continue;
    tx.emit({
      kind: "task",
      dagId: row.dag_id,
      runId: run.run_id,
      taskId: row.task_id,
      mapIndex: row.map_index,
      state: "running",
      tryNumber: leased.try_number,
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
  for (const { run, task_id } of maps.values()) await refillReadyItems(tx.db, run, task_id);
  return { jobs, unserved: Math.max(0, chosen.length - room.now) };
}

/** Whatever is found full is left out of the next search, so it never holds back other work. */
async function chooseTasks(
  tx: Tx,
  taker: Taker,
  wanted: number,
): Promise<{ row: ReadyRow; run: RunRow }[]> {
  const chosen: { row: ReadyRow; run: RunRow }[] = [];
  const skip: Exclusions = { pools: [], dags: [], maps: [], ids: [] };
  const runs = new Map<number, RunRow>();
  let slots: { holders: SlotHolder[]; pools: Awaited<ReturnType<typeof listPools>> } | undefined;

  while (chosen.length < wanted) {
    const limit = wanted - chosen.length;
    const page = await readyInstances(tx.db, taker.isTest ? taker.id : null, skip, limit);
    for (const row of page) {
      slots ??= { holders: await readSlotHolders(tx.db), pools: await listPools(tx.db) };
      const run = runs.get(row.run) ?? (await getRun(tx.db, row.run));
      runs.set(run.id, run);
      const user = asSlotUser(row);
      const blocker = slotBlocker(
        user,
        await readSlotLimits(tx, run, row, slots.pools),
        slots.holders,
      );
      if (!blocker) {
        chosen.push({ row, run });
        slots.holders.push({ ...user, isStopping: false });
        skip.ids.push(row.id);
      } else if (blocker.kind === "map-full") skip.maps.push(user);
      else if (blocker.kind === "dag-full" || blocker.kind === "stopping")
        skip.dags.push(row.dag_id);
      else skip.pools.push(row.pool);
    }
    if (page.length < limit) break;
  }
  return chosen;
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
