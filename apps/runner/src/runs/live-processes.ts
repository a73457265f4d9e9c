import { isAlive, machineId, type PidStamp } from "../pid-stamps.ts";
import { LEASE_MS } from "../scheduling/liveness.ts";
import { EVERY_QUEUE } from "../scheduling/queue-room.ts";
import { listProcesses, type ProcessRow } from "../store/queries/processes.ts";
import type { Db } from "../store/schema/tables.ts";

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
