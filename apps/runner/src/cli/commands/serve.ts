import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { Engine } from "../../engine/engine.ts";
import { startRetention } from "../../engine/retention.ts";
import { createTroubleReporter } from "../../engine/trouble.ts";
import { mayLoadDifferently } from "../../loader/loader.ts";
import { watchDagFiles } from "../../loader/watch.ts";
import type { Runtime } from "../../runtime.ts";
import { listDags } from "../../store/dags.ts";
import { loadErrorAnnouncer, notify, showEvent } from "../console.ts";
import { wholeNumber } from "../inputs.ts";
import { onInterrupts } from "../interrupts.ts";
import { withRuntime } from "../session.ts";
import { counted } from "../terminal.ts";

interface Address {
  readonly host: string;
  readonly port: number;
}

export function addServeCommands(program: Command): void {
  const withAddress = (command: Command): Command =>
    command
      .option("-p, --port <port>", "0 takes any free one", wholeNumber(0, 65_535), 8080)
      .option("-H, --host <address>", "the address to listen on", "127.0.0.1");

  withAddress(program.command("standalone"))
    .description("Run the scheduler, the tasks and the web server in one")
    .action((address: Address) =>
      withRuntime((runtime) => serve(runtime, { address, schedules: true })),
    );
  program
    .command("scheduler")
    .description("Run the scheduler and its tasks, with no web server")
    .action(() => withRuntime((runtime) => serve(runtime, { schedules: true })));
  withAddress(program.command("webserver"))
    .description("Run only the web server")
    .action((address: Address) =>
      withRuntime((runtime) => serve(runtime, { address, schedules: false })),
    );
}

async function serve(
  runtime: Runtime,
  { address, schedules }: { address?: Address; schedules: boolean },
): Promise<void> {
  await runtime.vault.checkKey();
  let scheduler: Scheduler | undefined;
  const interrupted = new Promise<void>((resolve) =>
    onInterrupts(resolve, () => scheduler?.engine.stopTasks()),
  );
  if (schedules) runtime.pool("tasks").grow(1);
  // First, so that nothing has begun to run when the port turns out to be taken.
  const server =
    address && (await (await import("../../api/server.ts")).startServer(runtime, address, notify));
  try {
    scheduler = schedules ? await startScheduler(runtime) : undefined;
    await interrupted;
    await scheduler?.stop();
  } finally {
    await server?.close();
  }
}

interface Scheduler {
  readonly engine: Engine;
  stop(): Promise<void>;
}

/** Files edited while no scheduler ran get this long to load before their old versions are scheduled. */
const FIRST_LOAD_MS = 2000;

async function startScheduler(runtime: Runtime): Promise<Scheduler> {
  const { store, loader, project } = runtime;
  const { report } = createTroubleReporter(notify);
  const announceLoadErrors = loadErrorAnnouncer(runtime);
  store.onEvent(showEvent);

  const firstLoad = loader
    .refresh((_path, state) => mayLoadDifferently(state))
    .then(announceLoadErrors)
    .catch(report);
  await Promise.race([firstLoad, sleep(FIRST_LOAD_MS, undefined, { ref: false })]);
  const dags = (await listDags(store.db)).filter(({ status }) => status === "active");
  notify(
    "info",
    `Scheduling ${counted(dags.length, "DAG")} from ${project.dagsDir}, ${dags.filter((dag) => dag.is_paused).length} of them paused.`,
  );

  const engine = await Engine.start(runtime, { role: "scheduler", notify });
  const stopWatching = watchDagFiles(loader, { onLoaded: announceLoadErrors, onError: report });
  const stopCleaning = startRetention(runtime, notify, report);
  return {
    engine,
    async stop() {
      stopWatching();
      if (engine.runningCount > 0)
        notify(
          "info",
          `Letting ${counted(engine.runningCount, "running task")} finish. Press Ctrl-C again to stop now.`,
        );
      await Promise.all([engine.drain(), stopCleaning()]);
      notify("info", "Stopped.");
    },
  };
}
