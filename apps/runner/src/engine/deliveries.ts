import { randomUUID } from "node:crypto";
import type { Attempt } from "../execution/attempt.ts";
import { queueCapacity } from "../scheduling/queue-capacity.ts";
import {
  type Delivery,
  listDeliveries,
  queueIfReady,
  withdrawDeliveries,
} from "../store/queries/deliveries.ts";
import { findLeased, type Lease, startTries } from "../store/queries/leases.ts";
import { workerOffers } from "../store/queries/processes.ts";
import type { ReadyRow } from "../store/queries/ready.ts";
import type { GrantHistory } from "../scheduling/fair-share.ts";
import { isolateEach, setRunAside, type StepTx } from "./faults.ts";
import type { Tx } from "../store/store.ts";
import { chooseTasks } from "./choose-tasks.ts";
import { beginAttempts, type LeaseOwner, refillMaps } from "./grant-slots.ts";

// With the queue executor, a task gets its slot in one process and starts in another.
/** This keeps one statement's list short. The remaining tasks follow in the next step. */
const MAX_QUEUED_PER_STEP = 256;

/** Gives ready tasks their slots, for workers to take from the queue. */
export async function grantDeliveries(tx: StepTx, history: GrantHistory): Promise<Delivery[]> {
  const queues = queueCapacity(await workerOffers(tx.db), await listDeliveries(tx.db));
  const wanted = Math.min(
    MAX_QUEUED_PER_STEP,
    [...queues.values()].reduce((sum, capacity) => sum + Math.max(0, capacity), 0),
  );
  const chosen = await chooseTasks(tx, { testOwner: null, wanted, queues, history });
  const enqueue = async (rows: readonly ReadyRow[]): Promise<Delivery[]> => {
    const ids = rows.map(({ id }) => id);
    const deliveries = await queueIfReady(tx.db, ids, randomUUID());
    await refillMaps(tx, rows);
    return deliveries;
  };
  return isolateEach(tx, chosen, enqueue, (row, error) => setRunAside(tx, row, error));
}

/** Starts the delivered tasks that are still queued under their delivery's token. */
export async function startDeliveries(
  tx: StepTx,
  leaseOwner: LeaseOwner,
  arrived: readonly Lease[],
): Promise<Attempt[]> {
  const leased = await isolateEach(
    tx,
    arrived,
    (deliveries) => startTries(tx.db, { deliveries }, leaseOwner.id, tx.now),
    // The task stays queued, so a sweep sends it again.
    async (delivery, error) => {
      const row = await findLeased(tx.db, delivery);
      if (row) await setRunAside(tx, row, error);
    },
  );
  return beginAttempts(tx, leaseOwner, leased);
}

/** Frees the slots of tasks whose queue has no worker left. Returns the deliveries that remain. */
export async function reviewDeliveries(tx: Tx): Promise<Delivery[]> {
  const waiting = await listDeliveries(tx.db);
  if (waiting.length === 0) return [];
  const served = queueCapacity(await workerOffers(tx.db), []);
  await withdrawDeliveries(
    tx.db,
    waiting.filter(({ queue }) => !served.has(queue)).map(({ id }) => id),
  );
  return waiting.filter(({ queue }) => served.has(queue));
}
