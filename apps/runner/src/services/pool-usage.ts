import { leaseHolders } from "../store/leases.ts";
import { countReadyByPool } from "../store/overview.ts";
import { listPools, type PoolRow } from "../store/pools.ts";
import type { Db } from "../store/tables.ts";

export interface PoolUsage extends PoolRow {
  readonly occupied: number;
  /** Of those, the slots whose task waits for a worker. */
  readonly queued: number;
  readonly ready: number;
}

export async function readPoolUsage(db: Db): Promise<PoolUsage[]> {
  const [holders, ready] = [await leaseHolders(db), await countReadyByPool(db)];
  return (await listPools(db)).map((pool) => {
    const held = holders.filter((holder) => holder.pool === pool.name);
    return {
      ...pool,
      occupied: held.length,
      queued: held.filter(({ state }) => state === "queued").length,
      ready: ready.get(pool.name) ?? 0,
    };
  });
}
