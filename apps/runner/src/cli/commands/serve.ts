import { setTimeout as sleep } from "node:timers/promises";
import { counted, refusal } from "@millrace/core";
import { DEFAULT_QUEUE } from "@millrace/core/engine";
import type { Command } from "commander";
import { checkName } from "../../actions/names.ts";
import { Engine } from "../../engine/engine.ts";
import { createErrorReporter } from "../../engine/error-reporter.ts";
import { Membership } from "../../engine/membership.ts";
import { openConfiguredQueue } from "../../engine/queue/open-queue.ts";
import { startRetention } from "../../engine/retention.ts";
import { mayLoadDifferently } from "../../loader/staleness.ts";
import { watchDagFiles } from "../../loader/watch.ts";
import type { Runner } from "../../runner.ts";
import { listDags } from "../../store/queries/dags.ts";
import { loadErrorAnnouncer, notify, showEvent } from "../console.ts";
import { wholeNumber } from "../inputs.ts";
import { drainingText, onInterrupts } from "../interrupts.ts";
import { withRunner } from "../session.ts";

interface Address {
  readonly host: string;
  readonly port: number;
}

/** Which parts one process runs. `queues` count only with the queue executor. */
interface Parts {
  readonly address?: Address;
  readonly role: "scheduler" | "worker" | "webserver";
  readonly queues?: readonly string[];
}

export function addServeCommands(program: Command): void {
  const withAddress = (command: Command): Command =>
    command
      .option("-p, --port <port>", "0 takes any free one", wholeNumber(0, 65_535), 8080)
      .option("-H, --host <address>", "the address to listen on", "127.0.0.1");
  const start = (parts: Parts, env?: NodeJS.ProcessEnv): Promise<void> =>
    withRunner((runner) => serve(runner, parts), env);

  withAddress(program.command("standalone"))
    .description("Run the scheduler, the tasks and the web server in one")
    .action((address: Address) => start({ address, role: "scheduler", queues: [DEFAULT_QUEUE] }));
  program
    .command("scheduler")
    .description("Run the scheduler, and with the local executor its tasks")
    .action(() => start({ role: "scheduler" }));
  withAddress(program.command("webserver"))
    .description("Run only the web server")
    .action((address: Address) => start({ address, role: "webserver" }));
  program
    .command("worker")
    .description("Run tasks from the queue; needs MILLRACE_EXECUTOR=queue")
    .option("-q, --queues <names>", "the queues to take, with commas between", DEFAULT_QUEUE)
    .option(
      "-c, --concurrency <count>",
      "how many tasks at once (default: MILLRACE_PARALLELISM)",
      wholeNumber(1),
    )
    .action((options: { queues: string; concurrency?: number }) => {
      const queues = [...new Set(options.queues.split(",").map((name) => name.trim()))];
      for (const name of queues) checkName("A queue's name", name);
      const env = options.concurrency ? { MILLRACE_PARALLELISM: String(options.concurrency) } : {};
      return start({ role: "worker", queues }, env);
    });
}

interface Running {
  readonly engine?: Engine;
  readonly firstLoad?: Promise<void>;
  stop(): Promise<void>;
}

async function serve(runner: Runner, { address, role, queues }: Parts): Promise<void> {
  const isQueued = runner.project.queueUrl !== null;
  if (role === "worker" && !isQueued) {
    throw refusal(
      "setting/invalid",
      "A worker takes its tasks from a queue, but the executor is local.",
      "Set MILLRACE_EXECUTOR=queue and MILLRACE_DATABASE_URL for every process. With the local executor, the scheduler runs the tasks itself.",
    );
  }
  await runner.vault.checkKey();
  let running: Running | undefined;
  const interrupted = new Promise<void>((resolve) =>
    onInterrupts(resolve, () => running?.engine?.stopTasks()),
  );
  if (role !== "webserver" && (!isQueued || queues)) runner.pool("tasks").grow(1);
  let markStarted = (): void => {};
  const started = new Promise<void>((resolve) => (markStarted = resolve));
  // First, so that nothing has begun to run when the port turns out to be taken.
  const server =
    address &&
    (await (
      await import("../../api/server.ts")
    ).startServer(runner, { ...address, started, notify }));
  try {
    running =
      role === "webserver"
        ? await joinAsWebServer(runner)
        : await startEngine(runner, role, isQueued ? queues : undefined);
    void Promise.resolve(running.firstLoad).then(markStarted);
    await interrupted;
    await running.stop();
    notify("info", "Stopped.");
  } finally {
    await server?.close();
  }
}

async function joinAsWebServer(runner: Runner): Promise<Running> {
  const membership = new Membership(runner, "webserver");
  const { report, clear } = createErrorReporter(notify);
  await membership.join((error) => (error ? report(error) : clear()));
  return { stop: () => membership.leave().catch(report) };
}

async function startEngine(
  runner: Runner,
  role: "scheduler" | "worker",
  queues: readonly string[] | undefined,
): Promise<Running> {
  const { store, project } = runner;
  store.onEvent(showEvent);
  const queue = await openConfiguredQueue(runner, notify);
  const loading = role === "scheduler" ? await startLoading(runner) : undefined;
  const engine = await Engine.start(runner, { role, notify, queue, queues }).catch(
    (error: unknown) => {
      loading?.stop();
      throw error;
    },
  );
  const stopCleaning =
    role === "scheduler"
      ? startRetention(runner, notify, createErrorReporter(notify).report)
      : undefined;

  if (role === "scheduler") {
    const dags = (await listDags(store.db)).filter(({ status }) => status === "active");
    notify(
      "info",
      `Scheduling ${counted(dags.length, "DAG")} from ${project.dagsDir}, ${dags.filter((dag) => dag.is_paused).length} of them paused.`,
    );
  }
  if (queues)
    notify(
      "info",
      `Taking up to ${counted(project.parallelism, "task")} at once from ${queues.join(", ")}.`,
    );
  return {
    engine,
    firstLoad: loading?.firstLoad,
    async stop() {
      loading?.stop();
      if (engine.runningCount > 0) notify("info", drainingText(engine.runningCount));
      await Promise.all([engine.drain(), stopCleaning?.()]);
      await queue?.close();
    },
  };
}

/** Files edited while no scheduler ran get this long to load before their old versions are scheduled. */
const FIRST_LOAD_MS = 2000;

async function startLoading(runner: Runner): Promise<{ firstLoad: Promise<void>; stop(): void }> {
  const { loader } = runner;
  const { report } = createErrorReporter(notify);
  const announceLoadErrors = loadErrorAnnouncer(runner);
  const firstLoad = loader
    .refresh((_path, state) => mayLoadDifferently(state))
    .then(announceLoadErrors)
    .catch(report);
  await Promise.race([firstLoad, sleep(FIRST_LOAD_MS, undefined, { ref: false })]);
  return {
    firstLoad,
    stop: watchDagFiles(loader, { onLoaded: announceLoadErrors, onError: report }),
  };
}
