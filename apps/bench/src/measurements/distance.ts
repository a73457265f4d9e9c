import { openPostgres, type Query } from "../harness/database.ts";
import { type Link, openLink } from "../harness/link.ts";
import { cpuMs, needProcessFigures, processTree } from "../harness/process-tree.ts";
import { createProject, type Project, startScheduler } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import { until } from "../harness/timing.ts";
import {
  chain,
  checkedRunTimes,
  oneFileOf,
  timeWorkload,
  type Workload,
} from "../harness/workloads.ts";
import type { Context, Figure, Measurement } from "../measurement.ts";

type QueueServer = "Postgres" | "Valkey";

const DAGS = 40;

interface Cluster {
  readonly project: Project;
  readonly query: Query;
  /** Counts what all processes have sent to the database and the queue. */
  sends(this: void): number;
  /** Gives the CPU time so far of Postgres, and of Millrace with its task processes. */
  cpu(this: void): [postgres: number, millrace: number];
}

interface Setting {
  readonly queue: QueueServer;
  readonly delayMs: number;
  /** This has the queue of each worker. */
  readonly workers: readonly string[];
  readonly workloads: readonly Workload[];
}

/** Starts a scheduler and workers, with the database and the queue that far away, and ends them afterwards. */
async function withCluster<Result>(
  outer: Context,
  { queue, delayMs, workers, workloads }: Setting,
  measure: (cluster: Cluster) => Promise<Result>,
): Promise<Result> {
  const cleanUps: (() => unknown)[] = [];
  const cleanUp = async (): Promise<void> => {
    for (const each of cleanUps.splice(0).reverse()) await each();
  };
  outer.defer(cleanUp);
  const context = { ...outer, defer: (each: () => unknown) => void cleanUps.push(each) };

  const links: Link[] = [];
  const afar = async (url: string): Promise<string> => {
    if (delayMs === 0) return url;
    links.push(await openLink(context, url, delayMs));
    return links.at(-1)!.url;
  };
  const postgres = await startService(context, "Postgres");
  const project = createProject(context, oneFileOf(workloads), {
    MILLRACE_DATABASE_URL: await afar(postgres.url),
    MILLRACE_EXECUTOR: "queue",
    MILLRACE_SECRET_KEY: crypto.randomUUID(),
    ...(queue === "Valkey" && {
      MILLRACE_QUEUE_URL: await afar((await startService(context, queue)).url),
    }),
  });
  const runners = [await startScheduler(project)];
  runners.push(...workers.map((name) => project.start(["worker", "--queues", name])));
  await Promise.all(runners.slice(1).map((worker) => worker.printed(/Taking up to/)));
  const query = openPostgres(context, postgres.url, "millrace");
  await until(
    "the DAGs",
    async () => (await query("select 1 from dag")).length === workloads.length,
  );
  return measure({
    project,
    query,
    sends: () => links.reduce((sum, link) => sum + link.sends(), 0),
    cpu: () => [
      cpuMs(processTree(postgres.pid)),
      cpuMs(runners.flatMap(({ pid }) => processTree(pid))),
    ],
  }).finally(cleanUp);
}

/** All that any process sends while the chain runs counts against its hops: heartbeats and new runs too. */
function hop(context: Context, queue: QueueServer, workers: string[]) {
  const work = chain(context.sized(10, 3), "chain", [...new Set(workers)]);
  const setting = { queue, delayMs: 2, workers, workloads: [work] };
  return withCluster(context, setting, async ({ project, query, sends }) => {
    const before = sends();
    const ms = (await timeWorkload(project, query, work)) / work.tasks;
    return { ms, trips: (sends() - before) / (work.runs * work.tasks) };
  });
}

/**
 * The rate is that of the middle half of the tasks, when all DAGs are at work. The early rate is the
 * same for the first eighth of them.
 */
function throughput(
  context: Context,
  queue: QueueServer,
  delayMs: number,
  workers: number,
  runs: number,
) {
  const workloads = Array.from({ length: DAGS }, (_, index) =>
    chain(context.sized(runs), `chain_${index}`),
  );
  const total = workloads.reduce((sum, work) => sum + work.runs * work.tasks, 0);
  const setting = { queue, delayMs, workers: Array<string>(workers).fill("default"), workloads };
  return withCluster(context, setting, async ({ project, query, cpu }) => {
    const reach = async (share: number) => {
      let count = 0;
      const hasReached = async (): Promise<boolean> => {
        // Each try's end adds one chunk to the log, and the last id is quick to find.
        count = (await query("select coalesce(max(id), 0) as count from log_chunk"))[0]!.count!;
        return count >= share * total;
      };
      await until("the tasks", hasReached, { everyMs: 100, limitMs: 600_000 });
      return { count, cpu: cpu() };
    };
    // The command unpauses one DAG after another, so the pool holds all back until the last has a run.
    await project.run("pools", "set", "default_pool", "0");
    await project.run("dags", "unpause", "chain_", "--treat-dag-id-as-regex", "--yes");
    await project.run("pools", "set", "default_pool", "128");
    const [from, to] = [await reach(1 / 4), await reach(3 / 4)];
    const isDone = async (): Promise<boolean> =>
      (await query("select count(ended_at) from run"))[0]!.count === DAGS * workloads[0]!.runs;
    await until("the runs", isDone, { everyMs: 500, limitMs: 600_000 });
    for (const work of workloads) await checkedRunTimes(query, work);

    const ends = (await query("select ended_at from task_try order by ended_at")).map(
      (row) => row.ended_at!,
    );
    const [postgresMs, millraceMs] = to.cpu.map(
      (ms, index) => (ms - from.cpu[index]!) / (to.count - from.count),
    );
    const rateOfFirst = (count: number): number =>
      (1000 * (count / 2)) / (ends[(3 * count) / 4]! - ends[count / 4]!);
    return {
      rate: rateOfFirst(total),
      earlyRate: rateOfFirst(total / 8),
      postgresMs: postgresMs!,
      millraceMs: millraceMs!,
    };
  });
}

export const distance = (queue: QueueServer): Measurement => ({
  name: `distance-${queue.toLowerCase()}`,
  summary: `Hops and ${DAGS} DAGs at once, with Postgres 0, 2 and 10 ms away and the queue in ${queue}`,
  kind: "long",
  async run(context): Promise<Figure[]> {
    needProcessFigures();
    const alike = await hop(context, queue, ["default", "default"]);
    const across = await hop(context, queue, ["left", "right"]);
    const near = await throughput(context, queue, 2, 2, 5);
    const one = await throughput(context, queue, 10, 1, 2);
    const three = await throughput(context, queue, 10, 3, 4);
    // Node goes on compiling the busy code for about half a minute, on the same two cores.
    const loopback = await throughput(context, queue, 0, 2, 64);
    const rate = "tasks/s";
    return [
      {
        label: "2 ms away: round trips per hop",
        value: alike.trips,
        unit: "",
        target: { atMost: 10 },
      },
      { label: "2 ms away: a hop", value: alike.ms, unit: "ms", target: { atMost: 30 } },
      { label: "2 ms away: a hop to another queue's worker", value: across.ms, unit: "ms" },
      { label: "2 ms away: two workers", value: near.rate, unit: rate, target: { atLeast: 200 } },
      { label: "10 ms away: one worker", value: one.rate, unit: rate },
      {
        label: "10 ms away: three workers against one",
        value: three.rate / one.rate,
        unit: "times",
        target: { atLeast: 2 },
      },
      {
        label: "loopback: two workers that have just started",
        value: loopback.earlyRate,
        unit: rate,
      },
      {
        label: "loopback: two workers",
        value: loopback.rate,
        unit: rate,
        target: { atLeast: 600 },
      },
      { label: "loopback: Postgres CPU per task", value: loopback.postgresMs, unit: "ms" },
      { label: "loopback: Millrace CPU per task", value: loopback.millraceMs, unit: "ms" },
    ];
  },
});
