import { isAlive, machineId, type PidStamp } from "../execution/pid-stamps.ts";
import { isoTime } from "../iso-time.ts";
import { LEASE_MS } from "../scheduling/liveness.ts";
import { EVERY_QUEUE } from "../scheduling/queue-room.ts";
import { leaseHolders } from "../store/queries/leases.ts";
import { listProcesses, type ProcessRow } from "../store/queries/processes.ts";
import type { Db } from "../store/schema/tables.ts";
import type { Store } from "../store/store.ts";

/** Those that are at work, as far as one look can tell. */
export async function liveProcesses(db: Db, now: number): Promise<ProcessRow[]> {
  const machine = machineId();
  return (await listProcesses(db)).filter((row) => {
    const [own] = JSON.parse(row.pids) as PidStamp[];
    return now - row.beat_at < LEASE_MS && (row.machine !== machine || !own || isAlive(own));
  });
}

export async function hasLiveScheduler(db: Db, now: number): Promise<boolean> {
  return (await liveProcesses(db, now)).some(({ role }) => role === "scheduler");
}

/** Whether any process would run a ready task of this queue. */
export async function hasWorkerFor(db: Db, queue: string, now: number): Promise<boolean> {
  return (await liveProcesses(db, now)).some(
    ({ queues, slots }) =>
      slots > 0 &&
      (JSON.parse(queues) as string[]).some((name) => name === queue || name === EVERY_QUEUE),
  );
}

/** As the command and the API show them. */
export async function describeProcesses(store: Store) {
  const holders = await leaseHolders(store.db);
  return (await liveProcesses(store.db, await store.now())).map((row) => ({
    id: row.id,
    role: row.role,
    hostname: row.host,
    pid: (JSON.parse(row.pids) as PidStamp[])[0]?.pid ?? null,
    queues: JSON.parse(row.queues) as string[],
    slots: row.slots,
    running: holders.filter(({ lease_owner }) => lease_owner === row.id).length,
    start_date: isoTime(row.started_at),
    latest_heartbeat: isoTime(row.beat_at),
  }));
}
