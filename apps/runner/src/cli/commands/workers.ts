import type { Command } from "commander";
import type { PidStamp } from "../../processes/pid-stamps.ts";
import { liveProcesses } from "../../services/live-processes.ts";
import { leaseHolders } from "../../store/leases.ts";
import { isoTime, outputOption, printRows } from "../output.ts";
import { withRuntime } from "../session.ts";

export function addWorkerCommands(workers: Command): void {
  workers
    .command("list")
    .description("List the workers, schedulers and web servers that are alive")
    .addOption(outputOption())
    .action((options) =>
      withRuntime(async ({ store }) => {
        const holders = await leaseHolders(store.db);
        const rows = (await liveProcesses(store.db, await store.now())).map((row) => ({
          id: row.id,
          role: row.role,
          hostname: row.host,
          pid: (JSON.parse(row.pids) as PidStamp[])[0]?.pid ?? null,
          queues: JSON.parse(row.queues) as string[],
          slots: row.slots,
          running: holders.filter(({ lease_owner }) => lease_owner === row.id).length,
          start_date: isoTime(row.started_at),
          latest_heartbeat: isoTime(row.beat_at),
        }));
        await printRows(rows, options, {
          brief: ["role", "hostname", "pid", "queues", "slots", "running", "latest_heartbeat"],
          whenEmpty: "No process is running.",
        });
      }),
    );
}
