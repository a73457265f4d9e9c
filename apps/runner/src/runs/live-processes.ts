import { type ErrorRecord, toErrorRecord } from "@millrace/core/engine";
import { isAlive, machineId, parseStamps } from "../pid-stamps.ts";
import { LEASE_MS, STUCK_AFTER_MS } from "../scheduling/liveness.ts";
import { EVERY_QUEUE } from "../scheduling/queue-capacity.ts";
import { listProcesses, probeWrite, type ProcessRow } from "../store/queries/processes.ts";
import type { Db } from "../store/schema/tables.ts";
import type { Store } from "../store/store.ts";

/** Lists the processes that seem alive, judged by their last heartbeat and their pids. */
export async function liveProcesses(db: Db, now: number): Promise<ProcessRow[]> {
  return (await listProcesses(db)).filter(
    (row) => now - row.beat_at < LEASE_MS && isRunningHere(row) !== false,
  );
}

/** Returns undefined for a process on another machine. */
function isRunningHere({ machine, pids }: ProcessRow): boolean | undefined {
  const [own] = parseStamps(pids);
  return own && machine === machineId() ? isAlive(own) : undefined;
}

export type SchedulingStatus =
  | { readonly kind: "healthy"; readonly steppedAt: number }
  | { readonly kind: "no-scheduler" }
  | {
      readonly kind: "stuck";
      /** A step last committed at this time. It is null if the database cannot be read. */
      readonly steppedAt: number | null;
      /** The error is not masked. It is null if the scheduler is frozen or too busy to report one. */
      readonly error: ErrorRecord | null;
    };

/** Judges scheduling by the last step that any scheduler committed. It never rejects. */
export async function schedulingStatus(store: Store): Promise<SchedulingStatus> {
  let steppedAt: number | null = null;
  try {
    const now = await store.now();
    const lastStep = (row: ProcessRow): number => row.stepped_at ?? row.started_at;
    // A scheduler that cannot write has no heartbeat either, so a living pid counts for more.
    const schedulers = (await listProcesses(store.db))
      .filter(
        (row) => row.role === "scheduler" && (isRunningHere(row) ?? now - row.beat_at < LEASE_MS),
      )
      .sort((a, b) => lastStep(b) - lastStep(a));
    const working = schedulers.find(
      (row) => !row.step_error && now - lastStep(row) < STUCK_AFTER_MS,
    );
    if (working) return { kind: "healthy", steppedAt: lastStep(working) };
    if (!schedulers[0]) return { kind: "no-scheduler" };

    steppedAt = lastStep(schedulers[0]);
    const told = schedulers.find((row) => row.step_error)?.step_error;
    if (told) return { kind: "stuck", steppedAt, error: JSON.parse(told) as ErrorRecord };
    // A database that is locked or full cannot take the scheduler's error, but gives us the same one.
    await store.write((tx) => probeWrite(tx.db, tx.now), { lockWaitMs: 0, durable: false });
    return { kind: "stuck", steppedAt, error: null };
  } catch (error) {
    return { kind: "stuck", steppedAt, error: toErrorRecord(error) };
  }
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
