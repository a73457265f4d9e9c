// Every metric is read from the store, so all web servers give the same figures.
import { Gauge, Registry } from "prom-client";
import { secondsBetween } from "../iso-time.ts";
import type { Runner } from "../runner.ts";
import { liveProcesses, schedulingStatus } from "../runs/live-processes.ts";
import { dagsAheadOfClock } from "../store/queries/clock-jump.ts";
import { listLoadErrors } from "../store/queries/dag-files.ts";
import { listFaults } from "../store/queries/faults.ts";
import { readOverview } from "./overview.ts";
import { readPoolUsage } from "./pools.ts";

type Sample = readonly [labels: Record<string, string>, value: number | boolean | null];

export async function viewMetrics({ store }: Runner): Promise<Registry> {
  const { db } = store;
  const now = await store.now();
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: readonly Sample[]): void => {
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const metric = new Gauge({ name: `millrace_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) if (value !== null) metric.set(labels, Number(value));
  };

  const dags = (await readOverview(db, now)).filter(({ status }) => status !== "missing");
  const byDag = (
    name: string,
    help: string,
    read: (dag: (typeof dags)[number]) => Sample[1],
  ): void =>
    gauge(
      name,
      help,
      dags.map((dag) => [{ dag_id: dag.dag_id }, read(dag)]),
    );
  byDag("dag_paused", "Whether its schedule is off", (dag) => dag.is_paused);
  byDag("dag_failing", "Whether its newest ended run failed", (dag) => dag.failing !== undefined);
  byDag(
    "dag_late",
    "Whether a run is past its deadline or overdue",
    (dag) => dag.late !== undefined,
  );
  byDag("dag_running_runs", "Runs under way", (dag) => dag.runningCount);
  byDag("dag_queued_runs", "Runs that wait to start", (dag) => dag.queuedCount);
  byDag("dag_last_run_end_timestamp_seconds", "When its newest ended run ended", (dag) =>
    secondsBetween(0, dag.last_ended_at),
  );
  byDag("dag_last_run_duration_seconds", "How long that run took", (dag) =>
    secondsBetween(dag.last_started_at, dag.last_ended_at),
  );
  const ahead = await dagsAheadOfClock(db, now);
  const faulty = new Set((await listFaults(db)).map(({ dagId }) => dagId));
  byDag(
    "dag_set_aside",
    "Whether the scheduler has set some of its work aside after an error",
    (dag) => faulty.has(dag.dag_id),
  );
  byDag("dag_ahead_of_clock", "Whether it waits for the future, after the clock jumped", (dag) =>
    ahead.has(dag.dag_id),
  );
  const scheduling = await schedulingStatus(store);
  const steppedAt = scheduling.kind === "no-scheduler" ? null : scheduling.steppedAt;
  gauge("scheduler_healthy", "Whether a scheduler completes its steps", [
    [{}, scheduling.kind === "healthy"],
  ]);
  gauge("scheduler_last_step_timestamp_seconds", "When one last did", [
    [{}, secondsBetween(0, steppedAt)],
  ]);
  gauge("load_errors", "DAG files that fail to load", [[{}, (await listLoadErrors(db)).length]]);

  const pools = await readPoolUsage(db);
  const byPool = (field: "slots" | "occupied" | "ready"): Sample[] =>
    pools.map((pool) => [{ pool: pool.name }, pool[field]]);
  gauge("pool_slots", "Slots in all", byPool("slots"));
  gauge("pool_occupied_slots", "Slots that tasks hold", byPool("occupied"));
  gauge("pool_ready_tasks", "Tasks that wait for a slot", byPool("ready"));

  const live = await liveProcesses(db, now);
  gauge(
    "processes",
    "Processes with a fresh heartbeat",
    ["scheduler", "worker"].map((role) => [
      { role },
      live.filter((row) => row.role === role).length,
    ]),
  );
  return registry;
}
