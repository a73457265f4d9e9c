import { asSlotUser, readSlotHolders, readSlotLimits } from "../runs/limits.ts";
import { slotBlocker, type SlotHolder } from "../scheduling/slots.ts";
import { type Exclusions, readyInstances, type ReadyRow } from "../store/queries/leases.ts";
import { listPools, type PoolRow } from "../store/queries/pools.ts";
import { runReader, type RunReader } from "../store/queries/runs.ts";
import type { Reader } from "../store/store.ts";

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
