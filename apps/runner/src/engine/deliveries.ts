// With the queue executor, a task may get its slot in one process and start in another.
import type { Attempt } from "../execution/attempt.ts";
import { WHOLE_STORE } from "../store/locks.ts";
import {
  type Delivery,
  listDeliveries,
  type Ticket,
  withdrawDeliveries,
} from "../store/queries/deliveries.ts";
import { findLeased, startTries } from "../store/queries/leases.ts";
import { listOffers } from "../store/queries/processes.ts";
import { runReader } from "../store/queries/runs.ts";
import { allOf } from "../store/side-by-side.ts";
import type { Tx } from "../store/store.ts";
import { isolateEach, setRunAside, type StepTx } from "./faults.ts";
import { beginAttempts, type LeaseOwner } from "./grant-slots.ts";

/** Starts the delivered tasks that are still queued under their delivery's token. */
export async function startDeliveries(
  tx: StepTx,
  leaseOwner: LeaseOwner,
  arrived: readonly Ticket[],
): Promise<Attempt[]> {
  if (arrived.length === 0) return [];
  const runOf = runReader(tx, arrived);
  const leased = await isolateEach(
    tx,
    arrived,
    async (deliveries) => {
      // The run of a stale delivery may be gone. Nothing then asks for it again.
      const runs = deliveries.map(({ run }) => runOf(run).catch(() => {}));
      return (await allOf([startTries(tx.db, { deliveries }, leaseOwner.id, tx.now), ...runs]))[0];
    },
    // The task stays queued, so a sweep sends it again.
    async (delivery, error) => {
      const row = await findLeased(tx.db, delivery);
      if (row) await setRunAside(tx, row, error);
    },
  );
  return beginAttempts(tx, leaseOwner, leased, runOf);
}

/** Frees the slots of tasks whose queue has no worker left. Returns the deliveries that remain. */
export async function reviewDeliveries(tx: Tx): Promise<Delivery[]> {
  const waiting = await listDeliveries(tx.db);
  if (waiting.length === 0) return [];
  const offers = (await listOffers(tx.db)).filter(({ slots }) => slots > 0);
  const served = new Set(offers.flatMap(({ queues }) => queues));
  const stranded = waiting.filter(({ queue }) => !served.has(queue)).map(({ id }) => id);
  if (stranded.length > 0) await tx.lock([WHOLE_STORE]);
  await withdrawDeliveries(tx.db, stranded);
  return waiting.filter(({ queue }) => served.has(queue));
}
