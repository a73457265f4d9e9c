import { setTimeout as sleep } from "node:timers/promises";
import type { Runner } from "../runner.ts";
import { schedulingStatus, type SchedulingStatus } from "../runs/live-processes.ts";
import { listFaults } from "../store/queries/faults.ts";
import { stuckText } from "./reasons.ts";
import { defineView } from "./view.ts";

type Status = "healthy" | "unhealthy";

/** A database that is silent for this long counts as down, so that a probe always gets its answer. */
const ANSWER_MS = 3000;

/**
 * Gives a function that reads the health check. Probes that come together share one look at the
 * database, since anyone may send them. Airflow's triggerer and DAG processor are both part of the
 * scheduler here.
 */
export function healthReader({ store }: Runner) {
  let reading: Promise<SchedulingStatus> | undefined;
  return async (hasStarted: boolean) => {
    reading ??= schedulingStatus(store).finally(() => (reading = undefined));
    const found = await Promise.race([reading, sleep(ANSWER_MS, undefined, { ref: false })]);
    const isDatabaseDown =
      !found ||
      (found.kind === "stuck" && (found.steppedAt === null || found.error?.httpStatus === 503));
    const steppedAt = found && found.kind !== "no-scheduler" ? found.steppedAt : null;

    const statusOf = (isWell: boolean): Status => (isWell ? "healthy" : "unhealthy");
    const status = statusOf(hasStarted && found?.kind === "healthy");
    const heartbeat = steppedAt === null ? null : new Date(steppedAt).toISOString();
    return {
      metadatabase: { status: statusOf(!isDatabaseDown) },
      scheduler: { status, latest_scheduler_heartbeat: heartbeat },
      triggerer: { status, latest_triggerer_heartbeat: heartbeat },
      dag_processor: { status, latest_dag_processor_heartbeat: heartbeat },
    };
  };
}

export type Health = Awaited<ReturnType<ReturnType<typeof healthReader>>>;

/** Says whether scheduling works, and lists what the scheduler has set aside. */
export const viewScheduling = defineView(async ({ store }) => {
  const status = await schedulingStatus(store);
  return {
    status: status.kind,
    stuck: status.kind === "stuck" ? stuckText(status, await store.now()) : null,
    faults: (await listFaults(store.db)).map(({ error: { message, remedy } }) => ({
      message,
      remedy,
    })),
  };
});
