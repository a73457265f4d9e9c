import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { processTree } from "../harness/process-tree.ts";
import type { Running } from "../harness/programs.ts";
import { createProject, type Project, type Settings } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import { cuttableLink } from "./cuttable-link.ts";
import type { Fault, Topology } from "./topology.ts";
import { killBelow, killTask, pick } from "./victims.ts";

/** Longer than a lease and the sweep that follows it. */
const PAST_THE_LEASE_MS = 27_000;

interface Supervised {
  current(): Running;
  killAndRestart(): Promise<boolean>;
}

async function supervise(
  project: Project,
  command: "scheduler" | "worker",
  settings?: Settings,
): Promise<Supervised> {
  const start = async (): Promise<Running> => {
    const started = project.start([command], settings);
    await started.printed(/Scheduling|Taking up to/);
    return started;
  };
  let running = await start();
  const current = (): Running => {
    running.expectAlive();
    return running;
  };
  return {
    current,
    async killAndRestart() {
      await current().stop("SIGKILL");
      running = await start();
      return true;
    },
  };
}

export const cluster = (queue: "Postgres" | "Valkey"): Topology => ({
  name: `chaos-${queue.toLowerCase()}`,
  summary: `The same on Postgres, with two schedulers, three workers and the queue in ${queue}`,
  async start(context, files) {
    const postgres = await startService(context, "Postgres");
    const valkey = queue === "Valkey" ? await startService(context, queue) : undefined;
    const project = createProject(context, files, {
      MILLRACE_DATABASE_URL: postgres.url,
      MILLRACE_EXECUTOR: "queue",
      MILLRACE_QUEUE_URL: valkey?.url ?? "",
      MILLRACE_SECRET_KEY: randomUUID(),
      MILLRACE_PARALLELISM: "3",
    });
    const schedulers = await Promise.all([0, 1].map(() => supervise(project, "scheduler")));
    const workers = await Promise.all(
      [0, 1, 2].map(async () => {
        const link = await cuttableLink(context, postgres.url);
        return {
          link,
          ...(await supervise(project, "worker", { MILLRACE_DATABASE_URL: link.url })),
        };
      }),
    );
    const workerOf = (busy: number): (typeof workers)[number] =>
      workers.find((worker) => processTree(worker.current().pid).includes(busy)) ?? pick(workers)!;

    /** Begins a fault, lets it last, and ends it. */
    const lasting = (
      name: string,
      weight: number,
      ms: () => number,
      begin: (busy: number) => Promise<() => unknown> | (() => unknown),
    ): Fault => ({
      name,
      weight,
      async strike(busy) {
        const end = await begin(busy);
        await sleep(ms());
        await end();
        return true;
      },
    });
    /** No new run starts meanwhile, or the other processes would use up the work while it lasts. */
    const pastTheLease = (
      name: string,
      weight: number,
      begin: (busy: number) => () => void,
    ): Fault =>
      lasting(
        name,
        weight,
        () => PAST_THE_LEASE_MS,
        async (busy) => {
          const switchAll = (verb: string): Promise<string> =>
            project.run("dags", verb, "^load_", "--treat-dag-id-as-regex", "--yes");
          const end = begin(busy);
          await switchAll("pause");
          return () => (end(), switchAll("unpause"));
        },
      );
    const freeze = ({ child }: Running): (() => void) => {
      child.kill("SIGSTOP");
      return () => void child.kill("SIGCONT");
    };
    const outage = (name: string, service: typeof postgres, signal: NodeJS.Signals): Fault =>
      lasting(
        name,
        3,
        () => randomInt(2000),
        () => service.stop(signal).then(() => () => service.restart()),
      );

    const faults: Fault[] = [
      {
        name: "task process killed",
        weight: 40,
        strike: async (busy) => killTask(workerOf(busy).current().pid, busy),
      },
      {
        name: "guardian process killed",
        weight: 10,
        strike: async (busy) => killBelow(workerOf(busy).current().pid, "guardian"),
      },
      { name: "worker killed", weight: 20, strike: (busy) => workerOf(busy).killAndRestart() },
      { name: "scheduler killed", weight: 15, strike: () => pick(schedulers)!.killAndRestart() },
      pastTheLease("worker frozen past its lease", 2, (busy) => freeze(workerOf(busy).current())),
      pastTheLease("scheduler frozen", 1, () => freeze(pick(schedulers)!.current())),
      pastTheLease("worker cut off from the database", 2, (busy) => {
        const { link } = workerOf(busy);
        link.setCut(true);
        return () => link.setCut(false);
      }),
      outage("Postgres restarted", postgres, "SIGINT"),
      outage("Postgres crashed", postgres, "SIGQUIT"),
      // It keeps nothing on disk, so it comes back empty.
      ...(valkey
        ? [
            outage("Valkey killed and emptied", valkey, "SIGKILL"),
            { name: "Valkey flushed", weight: 3, strike: () => flush(valkey.port) },
          ]
        : []),
    ];
    return { project, faults };
  },
});

async function flush(port: number): Promise<boolean> {
  const [reply] = await once(connect(port, "127.0.0.1").end("FLUSHALL\r\n"), "data");
  return String(reply).startsWith("+OK");
}
