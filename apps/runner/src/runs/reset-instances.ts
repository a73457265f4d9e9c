import { sql } from "kysely";
import { withdrawDeliveries } from "../store/queries/deliveries.ts";
import { type InstanceSet, updateSet, waitingInSet } from "../store/queries/instance-sets.ts";
import {
  type InstanceRow,
  type InstanceUpdate,
  updateInstances,
} from "../store/queries/instances.ts";
import { updateTry } from "../store/queries/tries.ts";
import type { Tx } from "../store/store.ts";

const RESET: InstanceUpdate = {
  tries_before: sql`try_number`,
  clear_count: sql`clear_count + 1`,
  resumes_try: 0,
  is_marked: 0,
  wake_at: null,
  waiting_since: null,
  width: null,
  chosen: null,
  result: null,
  started_at: null,
  ended_at: null,
};

/** Ends what no process would end: the open try of a sensor between two pokes, and a delivery. */
export async function closeIdleTries(tx: Tx, rows: readonly InstanceRow[]): Promise<void> {
  await withdrawDeliveries(
    tx.db,
    rows.filter(({ state }) => state === "queued").map(({ id }) => id),
  );
  for (const row of rows) {
    if (row.resumes_try && (!row.lease_token || row.state === "queued"))
      await updateTry(tx.db, row, { state: "failed", ended_at: tx.now });
  }
}

/** Forgets how the instances ended. Their tries and logs stay, and so does a lease until it is given back. */
export async function resetInstances(
  tx: Tx,
  rows: readonly InstanceRow[],
  state: "pending" | "removed",
): Promise<void> {
  await closeIdleTries(tx, rows);
  await updateInstances(
    tx.db,
    rows.map((row) => row.id),
    { state, ...RESET },
  );
}

export async function resetSet(
  tx: Tx,
  set: InstanceSet,
  state: "pending" | "removed",
): Promise<void> {
  await closeIdleTries(tx, await waitingInSet(tx.db, set));
  await updateSet(tx.db, set, { state, ...RESET });
}

/** Makes whole tasks wait for their parents again. A mapped task loses its items and expands anew. */
export async function resetTasks(tx: Tx, rows: readonly InstanceRow[]): Promise<void> {
  for (const { run, task_id, width } of rows)
    if (width) await resetSet(tx, { run, itemsOf: task_id }, "removed");
  await resetInstances(tx, rows, "pending");
}
