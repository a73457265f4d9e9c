// What counts against the limits on runs and tasks, read alike by the engine and by `why`.
import type { DagOccupancy, QueuedRun } from "../scheduling/run-start.ts";
import type { SlotHolder, SlotLimits, SlotUser } from "../scheduling/slots.ts";
import { leaseHolders, type ReadyRow } from "../store/queries/leases.ts";
import type { PoolRow } from "../store/queries/pools.ts";
import { runningRuns } from "../store/queries/runs.ts";
import type { DagRow, Db, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

export async function readDagOccupancy(reader: Reader, dag: DagRow): Promise<DagOccupancy> {
  const running = await runningRuns(reader.db, dag.dag_id);
  return {
    isLoaded: dag.status === "active",
    isPaused: dag.is_paused === 1,
    maxActiveRuns: (await reader.version(dag.version)).manifest.maxActiveRuns,
    running: running.map((run) => ({ runId: run.run_id, backfillId: run.backfill })),
  };
}

export function asQueuedRun(run: RunRow, backfillLimit: number | null): QueuedRun {
  return {
    type: run.type,
    isRerun: run.started_at !== null,
    backfill: run.backfill === null ? null : { id: run.backfill, maxActiveRuns: backfillLimit },
  };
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
  pools: readonly PoolRow[],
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
