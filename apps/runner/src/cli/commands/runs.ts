import { runStates } from "@millrace/core/engine";
import { Argument, type Command, Option } from "commander";
import type { Runner } from "../../runner.ts";
import { hasLiveScheduler } from "../../runs/live-processes.ts";
import { requireRunToChange } from "../../runs/lookup.ts";
import { triggerRun } from "../../runs/manual-run.ts";
import { cancelRun, endRunByHand } from "../../runs/mark.ts";
import { listRuns } from "../../store/queries/history.ts";
import { getRun } from "../../store/queries/runs.ts";
import type { RunRow } from "../../store/schema/tables.ts";
import type { Tx } from "../../store/store.ts";
import { whyRun } from "../../views/why.ts";
import { audited } from "../audit.ts";
import { loadDag } from "../find-dag.ts";
import { parseConf, parseDate, wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { runFields } from "../rows.ts";
import { userName, watchUntil, withRunner } from "../session.ts";
import { printable, tell, warn } from "../terminal.ts";

export function addRunCommands(dags: Command): void {
  dags
    .command("trigger <dag_id>")
    .description("Queue a run, which a scheduler starts even while the DAG is paused")
    .option("-c, --conf <json>", "the run's params")
    .option("-r, --run-id <id>", "an id of your own")
    .option("-l, --logical-date <date>", "run the interval that starts at or contains this date")
    .option("--wait", "wait for the run to end, and exit 1 if it fails")
    .addOption(outputOption())
    .action((dagId, options) => withRunner((runner) => trigger(runner, dagId, options)));

  dags
    .command("list-runs <dag_id>")
    .description("List a DAG's runs, newest first")
    .addOption(new Option("--state <state>", "only runs in this state").choices(runStates))
    .option("-s, --start-date <date>", "only intervals that start at or after this")
    .option("-e, --end-date <date>", "only intervals that start at or before this")
    .option("--no-backfill", "leave out the runs of backfills")
    .option("--limit <count>", "at most this many", wholeNumber(1))
    .addOption(outputOption())
    .action((dagId, options) =>
      withRunner(async (runner) => {
        const { version } = await loadDag(runner, dagId);
        const span = {
          from: parseDate(options.startDate, version, "--start-date"),
          to: parseDate(options.endDate, version, "--end-date"),
        };
        await printRuns(
          runner,
          await listRuns(runner.store.db, {
            dagId,
            ...span,
            states: options.state && [options.state],
            limit: options.limit,
            withoutBackfills: !options.backfill,
          }),
          options,
        );
      }),
    );

  dags
    .command("cancel <dag_id> <run>")
    .description("Stop a run and all of its processes; it ends as failed")
    .addOption(outputOption())
    .action((dagId, run, options) =>
      withRunner((runner) => changeRun(runner, dagId, run, options, cancelRun)),
    );

  dags
    .command("mark <dag_id> <run>")
    .addArgument(new Argument("<state>").choices(["success", "failed"]))
    .description("End a run by hand; its open tasks are stopped and take the same state")
    .addOption(outputOption())
    .action((dagId, run, state, options) =>
      withRunner((runner) =>
        changeRun(runner, dagId, run, options, (tx, row) => endRunByHand(tx, row, state)),
      ),
    );
}

async function printRuns(
  { vault }: Runner,
  runs: readonly RunRow[],
  options: OutputOptions,
): Promise<void> {
  const { masker } = await vault.secrets();
  const rows = runs.map((run) => runFields(run, masker));
  await printRows(rows, options, {
    brief: [
      "run_id",
      "state",
      "data_interval_start",
      "data_interval_end",
      "start_date",
      "end_date",
    ],
    whenEmpty: "There is no such run yet.",
  });
}

async function trigger(
  runner: Runner,
  dagId: string,
  options: OutputOptions & { conf?: string; runId?: string; logicalDate?: string; wait?: boolean },
): Promise<void> {
  const { store } = runner;
  const conf = parseConf(options.conf);
  const { dag, version } = await loadDag(runner, dagId);
  const date = parseDate(options.logicalDate, version, "--logical-date");
  const change = { action: "dags trigger", target: dagId, detail: options.runId };
  const queued = await triggerRun(audited(store, change), runner.validateParams, {
    dagId,
    conf,
    date,
    runId: options.runId,
    triggeredBy: userName(),
  });
  if (!(await hasLiveScheduler(store.db, await store.now()))) {
    warn(
      `No scheduler is running, so the run waits. Start one with \`millrace standalone\`, or use \`millrace dags test ${dagId}\`, which needs none.`,
    );
  }
  if (!options.wait) return printRuns(runner, [queued], options);

  const ended = await watchUntil(runner, async () => {
    const run = await getRun(store.db, queued.id);
    return run.state === "success" || run.state === "failed" ? run : undefined;
  });
  await printRuns(runner, [ended], options);
  if (ended.state === "success") return;
  tell(printable((await whyRun(store, dag, ended, await store.now())).sentence));
  process.exitCode = 1;
}

async function changeRun(
  runner: Runner,
  dagId: string,
  runName: string,
  options: OutputOptions,
  change: (tx: Tx, run: RunRow) => Promise<void>,
): Promise<void> {
  const { dag } = await loadDag(runner, dagId);
  const changed = await runner.store.write(async (tx) => {
    const run = await requireRunToChange(tx, dag, runName);
    await change(tx, run);
    return getRun(tx.db, run.id);
  });
  await printRuns(runner, [changed], options);
}
