import {
  slotBlocker,
  type SlotHolder,
  type SlotLimits,
  type SlotUser,
} from "../scheduling/slots.ts";
import { type Exclusions, leaseHolders, readyInstances, type ReadyRow } from "../store/leases.ts";
import { listPools, type PoolRow } from "../store/pools.ts";
import { type RunReader, runReader } from "../store/runs.ts";
import type { Reader } from "../store/store.ts";
import type { Db, RunRow } from "../store/tables.ts";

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

export interface Search {
  readonly testOwner: string | null;
  readonly wanted: number;
  /** Where given, only tasks of these queues count, and at most so many of each. */
  readonly queues?: ReadonlyMap<string, number>;
}

/**
 * The ready tasks that may have a slot, the most urgent first. Whatever is found full is left out of
 * the next search, so it never holds back other work.
 */
export async function chooseTasks(
  reader: Reader,
  { testOwner, wanted, queues }: Search,
  runOf: RunReader = runReader(reader.db),
): Promise<ReadyRow[]> {
  const { db } = reader;
  const chosen: ReadyRow[] = [];
  const skip: Exclusions = { pools: [], dags: [], maps: [], ids: [] };
  const room = queues && new Map(queues);
  let slots: { holders: SlotHolder[]; pools: PoolRow[] } | undefined;

  while (chosen.length < wanted) {
    const limit = wanted - chosen.length;
    const openQueues = room && [...room.keys()].filter((queue) => (room.get(queue) ?? 0) > 0);
    if (openQueues?.length === 0) break;
    const page = await readyInstances(db, { testOwner, queues: openQueues }, skip, limit);
    for (const row of page) {
      const left = room?.get(row.queue) ?? 1;
      if (left <= 0) continue;
      slots ??= { holders: await readSlotHolders(db), pools: await listPools(db) };
      const user = asSlotUser(row);
      const blocker = slotBlocker(
        user,
        await readSlotLimits(reader, await runOf(row.run), row, slots.pools),
        slots.holders,
      );
      if (!blocker) {
        chosen.push(row);
        slots.holders.push({ ...user, isStopping: false });
        skip.ids.push(row.id);
        room?.set(row.queue, left - 1);
      } else if (blocker.kind === "map-full") skip.maps.push(user);
      else if (blocker.kind === "dag-full" || blocker.kind === "stopping")
        skip.dags.push(row.dag_id);
      else skip.pools.push(row.pool);
    }
    if (page.length < limit) break;
  }
  return chosen;
}
