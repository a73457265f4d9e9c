import type { Runner } from "../runner.ts";
import { liveProcesses } from "../runs/live-processes.ts";

type Status = "healthy" | "unhealthy";

/** Airflow's triggerer and DAG processor are both part of the scheduler here. */
export async function viewHealth({ store }: Runner, hasStarted: boolean) {
  const processes = await store
    .now()
    .then((now) => liveProcesses(store.db, now))
    .catch(() => undefined);
  const beats = (processes ?? [])
    .filter(({ role }) => role === "scheduler")
    .map((row) => row.beat_at);
  const statusOf = (isWell: boolean): Status => (isWell ? "healthy" : "unhealthy");
  const status = statusOf(hasStarted && beats.length > 0);
  const beat = beats.length > 0 ? new Date(Math.max(...beats)).toISOString() : null;
  return {
    metadatabase: { status: statusOf(processes !== undefined) },
    scheduler: { status, latest_scheduler_heartbeat: beat },
    triggerer: { status, latest_triggerer_heartbeat: beat },
    dag_processor: { status, latest_dag_processor_heartbeat: beat },
  };
}
