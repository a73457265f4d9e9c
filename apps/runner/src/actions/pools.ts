import { didYouMean, refusal } from "@millrace/core";
import { DEFAULT_POOL, notFound } from "@millrace/core/engine";
import { leaseHolders } from "../store/queries/leases.ts";
import { countReadyByPool } from "../store/queries/overview.ts";
import { deletePool, listPools, type PoolRow, putPool } from "../store/queries/pools.ts";
import type { Db } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { checkName } from "./names.ts";

const MAX_SLOTS = 1_000_000;

/** Zero slots hold back every task of the pool. */
export async function savePool(tx: Tx, pool: PoolRow): Promise<void> {
  checkName("A pool's name", pool.name);
  if (!Number.isInteger(pool.slots) || pool.slots < 0 || pool.slots > MAX_SLOTS) {
    throw refusal(
      "pool/invalid",
      `Pool "${pool.name}" cannot have ${JSON.stringify(pool.slots)} slots.`,
      `Give a whole number from 0 to ${MAX_SLOTS}.`,
    );
  }
  await putPool(tx.db, pool);
  tx.announce("work");
  tx.announce("progress");
}

export async function requirePool(db: Db, name: string): Promise<PoolRow> {
  const pools = await listPools(db);
  const pool = pools.find((each) => each.name === name);
  if (pool) return pool;
  throw notFound(
    "pool/unknown",
    `There is no pool "${name}".${didYouMean(
      name,
      pools.map((each) => each.name),
    )}`,
    `Add it with: millrace pools set ${name} SLOTS`,
  );
}

export async function removePool(tx: Tx, name: string): Promise<PoolRow> {
  const pool = await requirePool(tx.db, name);
  if (name === DEFAULT_POOL)
    throw refusal(
      "pool/in-use",
      `${DEFAULT_POOL} cannot be deleted, since tasks that name no pool use it.`,
      "Change its slots instead.",
    );
  await deletePool(tx.db, name);
  tx.announce("progress");
  return pool;
}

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
