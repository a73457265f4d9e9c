import { refusal } from "@millrace/core";
import { DEFAULT_QUEUE } from "@millrace/core/engine";
import type { Command } from "commander";
import { checkName } from "../../actions/names.ts";
import { joinAsWebServer, type Service, startEngine, warmUp } from "../../engine/service.ts";
import type { Runner } from "../../runner.ts";
import { onEngineEvent } from "../../views/changes.ts";
import { checkSecretKey } from "../../views/installation.ts";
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

const LINGER_MS = 1000;

export function addServeCommands(program: Command): void {
  const withAddress = (command: Command): Command =>
    command
      .option("-p, --port <port>", "0 takes any free one", wholeNumber(0, 65_535), 8080)
      .option("-H, --host <address>", "the address to listen on", "127.0.0.1");
  const start = (parts: Parts, env?: NodeJS.ProcessEnv): Promise<void> =>
    withRunner((runner) => serve(runner, parts), env).finally(() => {
      // After Valkey was restarted, BullMQ can leave a socket open that would keep the process alive.
      setTimeout(() => process.exit(), LINGER_MS).unref();
    });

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

async function serve(runner: Runner, { address, role, queues }: Parts): Promise<void> {
  const isQueued = runner.project.queueUrl !== null;
  if (role === "worker" && !isQueued) {
    throw refusal(
      "setting/invalid",
      "A worker takes its tasks from a queue, but the executor is local.",
      "Set MILLRACE_EXECUTOR=queue and MILLRACE_DATABASE_URL for every process. With the local executor, the scheduler runs the tasks itself.",
    );
  }
  await checkSecretKey(runner);
  let running: Service | undefined;
  const interrupted = new Promise<void>((resolve) =>
    onInterrupts(resolve, () => running?.engine?.stopTasks()),
  );
  if (role !== "webserver" && (!isQueued || queues)) warmUp(runner);
  let markStarted = (): void => {};
  const started = new Promise<void>((resolve) => (markStarted = resolve));
  // The server starts first, so that no task is running if the port turns out to be taken.
  const server =
    address &&
    (await (
      await import("../../api/server.ts")
    ).startServer(runner, { ...address, started, notify }));
  try {
    if (role !== "webserver") onEngineEvent(runner, showEvent);
    running =
      role === "webserver"
        ? await joinAsWebServer(runner, notify)
        : await startEngine(runner, role, isQueued ? queues : undefined, {
            notify,
            onLoaded: loadErrorAnnouncer(runner),
          });
    void Promise.resolve(running.firstLoad).then(markStarted);
    await interrupted;
    const busy = running.engine?.runningCount ?? 0;
    if (busy > 0) notify("info", drainingText(busy));
    await running.stop();
    notify("info", "Stopped.");
  } finally {
    await server?.close();
  }
}
