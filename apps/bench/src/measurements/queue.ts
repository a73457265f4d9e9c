import { openStore, type Query } from "../harness/database.ts";
import { cpuMs, needProcessFigures, processTree } from "../harness/process-tree.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import {
  chain,
  fanOut,
  filesOf,
  runWorkload,
  typicalRunMs,
  type Workload,
} from "../harness/workloads.ts";
import type { Figure, Measurement } from "../measurement.ts";

/** What Postgres has used so far, the queue's share included where it holds the queue. */
async function usage(query: Query, pid: number): Promise<Figure[]> {
  const [row] = await query(`select pg_current_wal_lsn() - '0/0' as wal,
    pg_snapshot_xmax(pg_current_snapshot())::text::bigint as writes,
    pg_database_size(current_database()) as size`);
  return [
    { label: "Postgres CPU", value: cpuMs(processTree(pid)), unit: "ms" },
    { label: "write transactions", value: row!.writes!, unit: "" },
    { label: "write-ahead log", value: row!.wal! / 1024, unit: "KB" },
    { label: "database growth", value: row!.size! / 1024, unit: "KB" },
  ];
}

const onQueue = (queue: "Postgres" | "Valkey"): Measurement => ({
  name: `queue-${queue.toLowerCase()}`,
  summary: `The chain and the fan-out on Postgres, with a worker and the queue in ${queue}`,
  kind: "quick",
  async run(context) {
    needProcessFigures();
    const postgres = await startService(context, "Postgres");
    const [hops, leaves] = [chain(), fanOut()];
    const project = createProject(context, filesOf(hops, leaves), {
      MILLRACE_DATABASE_URL: postgres.url,
      MILLRACE_EXECUTOR: "queue",
      MILLRACE_SECRET_KEY: crypto.randomUUID(),
      ...(queue === "Valkey" && { MILLRACE_QUEUE_URL: (await startService(context, queue)).url }),
    });
    await startScheduler(project);
    const query = openStore(context, project);
    await project.start(["worker"]).printed(/Taking up to/);

    async function measure(work: Workload, name: string): Promise<{ ms: number; costs: Figure[] }> {
      const before = await usage(query, postgres.pid);
      await runWorkload(project, query, work);
      const costs = (await usage(query, postgres.pid)).map(({ label, value, unit }, index) => ({
        label: `${name}: ${label} per task`,
        value: (value - before[index]!.value) / (work.runs * work.tasks),
        unit,
      }));
      return { ms: await typicalRunMs(query, work), costs };
    }
    const chained = await measure(hops, "chain");
    const fanned = await measure(leaves, "fan-out");
    return [
      {
        label: "chain, per hop",
        value: chained.ms / hops.tasks,
        unit: "ms",
        target: { atMost: 25.7 },
        versus: { key: "hop", airflow: 40 },
      },
      {
        label: "fan-out",
        value: (1000 * leaves.tasks) / fanned.ms,
        unit: "tasks/s",
        target: { atLeast: 219 },
        versus: { key: "fan-out", airflow: 30 },
      },
      ...chained.costs,
      ...fanned.costs,
    ];
  },
});

export const postgresQueue = onQueue("Postgres");
export const valkeyQueue = onQueue("Valkey");
