import type { Command } from "commander";
import { viewProcesses } from "../../views/processes.ts";
import { outputOption, printRows } from "../output.ts";
import { withRunner } from "../session.ts";

export function addWorkerCommands(workers: Command): void {
  workers
    .command("list")
    .description("List the workers, schedulers and web servers that are alive")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        await printRows((await viewProcesses(runner)).items, options, {
          brief: ["role", "hostname", "pid", "queues", "slots", "running", "latest_heartbeat"],
          whenEmpty: "No process is running.",
        });
      }),
    );
}
