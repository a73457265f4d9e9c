import { counted } from "@millrace/core";
import { type Command, Option } from "commander";
import { cancelBackfill, createBackfill, previewBackfill } from "../../actions/backfills.ts";
import { isoTime } from "../../iso-time.ts";
import type { Runner } from "../../runner.ts";
import { hasLiveScheduler } from "../../runs/live-processes.ts";
import type { PlannedInterval, Reprocess } from "../../scheduling/backfill-plan.ts";
import {
  type BackfillRow,
  backfillState,
  countBackfillRuns,
  listBackfills,
  type RunCounts,
} from "../../store/queries/backfills.ts";
import type { Db } from "../../store/schema/tables.ts";
import { audited } from "../audit.ts";
import { loadDag, loadWorkingDag } from "../find-dag.ts";
import { parseConf, parseDate, wholeNumber } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { userName, watchUntil, withRunner } from "../session.ts";
import { paint, tell, warn } from "../terminal.ts";

interface CreateOptions extends OutputOptions {
  readonly dagId: string;
  readonly fromDate: string;
  readonly toDate: string;
  readonly reprocessBehavior: Reprocess;
  readonly maxActiveRuns?: number;
  readonly runBackwards?: boolean;
  readonly dagRunConf?: string;
  readonly dryRun?: boolean;
  readonly wait?: boolean;
}

export function addBackfillCommands(backfill: Command): void {
  backfill
    .command("create")
    .description("Queue runs for the past intervals that have none")
    .requiredOption("--dag-id <dag_id>", "the DAG")
    .requiredOption("--from-date <date>", "the first interval starts at or after this")
    .requiredOption("--to-date <date>", "the last interval starts at or before this")
    .addOption(
      new Option("--reprocess-behavior <which>", "also repeat runs that ended")
        .choices(["none", "failed", "completed"])
        .default("none"),
    )
    .option("--max-active-runs <count>", "a limit below the DAG's own", wholeNumber(1, 1_000_000))
    .option("--run-backwards", "newest first")
    .option("--dag-run-conf <json>", "the params of each run")
    .option("--dry-run", "only show what it would do")
    .option("--wait", "show its progress, and exit 1 if a run fails (the default in a terminal)")
    .option("--no-wait", "return once the runs are queued")
    .addOption(outputOption())
    .action((options) => withRunner((runner) => create(runner, options)));

  backfill
    .command("list")
    .description("List backfills with their progress, newest first")
    .option("--dag-id <dag_id>", "only those of this DAG")
    .addOption(outputOption())
    .action((options) =>
      withRunner(async (runner) => {
        if (options.dagId !== undefined) await loadDag(runner, options.dagId);
        await printBackfills(
          runner.store.db,
          await listBackfills(runner.store.db, options.dagId),
          options,
        );
      }),
    );

  backfill
    .command("cancel")
    .argument("<id>", "from `backfill list`", wholeNumber(1))
    .description("Drop a backfill's queued runs; those under way go on")
    .addOption(outputOption())
    .action((id, options) =>
      withRunner(async ({ store }) =>
        printBackfills(store.db, [await store.write((tx) => cancelBackfill(tx, id))], options),
      ),
    );
}

async function create(runner: Runner, options: CreateOptions): Promise<void> {
  const { store } = runner;
  const { dagId } = options;
  const conf = parseConf(options.dagRunConf);
  const { dag, version } = await loadWorkingDag(runner, dagId);
  const span = {
    from: parseDate(options.fromDate, version, "--from-date"),
    to: parseDate(options.toDate, version, "--to-date"),
    reprocess: options.reprocessBehavior,
  };

  if (options.dryRun) {
    const steps = await previewBackfill(store, dag, span, await store.now());
    const work = steps.filter(({ action }) => action !== "keep");
    const rows = work.map(({ start, end, action }) => ({
      dag_id: dagId,
      logical_date: isoTime(start),
      data_interval_start: isoTime(start),
      data_interval_end: isoTime(end),
      action,
    }));
    await printRows(options.runBackwards ? rows.toReversed() : rows, options, {
      brief: ["data_interval_start", "data_interval_end", "action"],
      whenEmpty: "There is nothing to fill.",
    });
    return tell(`Dry run: ${summary(steps)}`);
  }

  const change = { action: "backfill create", target: dagId };
  const { backfill, steps } = await createBackfill(audited(store, change), runner.validateParams, {
    ...options,
    ...span,
    conf,
    triggeredBy: userName(),
  });
  tell(`${backfill ? `Backfill ${backfill.id}` : "There is nothing to fill"}: ${summary(steps)}`);
  const isScheduled = await hasLiveScheduler(store.db, await store.now());
  if (backfill && !isScheduled)
    warn("No scheduler is running, so the runs wait. Start one with: millrace standalone");
  if (backfill && (options.wait ?? (process.stderr.isTTY && isScheduled)))
    await showProgress(runner, backfill.id);
  if (options.output !== "table")
    await printBackfills(store.db, backfill ? [backfill] : [], options);
}

function summary(steps: readonly PlannedInterval[]): string {
  if (steps.length === 0)
    return "no interval starts in that span, lies within the DAG's startDate and endDate, and has ended.";
  const count = (action: PlannedInterval["action"]): number =>
    steps.filter((step) => step.action === action).length;
  return `${counted(count("create"), "run")} to create, ${count("rerun")} to repeat, ${count("keep")} left alone (see --reprocess-behavior).`;
}

const BAR_WIDTH = 30;

function progressBar({ queued, running, success, failed }: RunCounts): string {
  const total = queued + running + success + failed;
  const filled = Math.floor((BAR_WIDTH * (success + failed)) / Math.max(1, total));
  return `[${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)}] ${success + failed}/${total} ended, ${running} running, ${failed} failed`;
}

async function showProgress(runner: Runner, id: number): Promise<void> {
  const { isTTY } = process.stderr;
  if (isTTY)
    tell(
      paint(
        "dim",
        `Ctrl-C stops watching. To stop the backfill: millrace backfill cancel ${id}`,
        process.stderr,
      ),
    );
  const counts = await watchUntil(runner, async () => {
    const now = await countBackfillRuns(runner.store.db, id);
    if (isTTY) process.stderr.write(`\r${progressBar(now)}\u001b[K`);
    return now.queued + now.running === 0 ? now : undefined;
  });
  tell(isTTY ? "" : progressBar(counts));
  if (counts.failed > 0) process.exitCode = 1;
}

async function printBackfills(
  db: Db,
  backfills: readonly BackfillRow[],
  options: OutputOptions,
): Promise<void> {
  const rows = [];
  for (const backfill of backfills) {
    const counts = await countBackfillRuns(db, backfill.id);
    const { id, dag_id, from_date, to_date, reprocess, created_at } = backfill;
    rows.push({
      id,
      dag_id,
      from_date: isoTime(from_date),
      to_date: isoTime(to_date),
      state: backfillState(backfill, counts),
      ...counts,
      reprocess_behavior: reprocess,
      created_at: isoTime(created_at),
    });
  }
  await printRows(rows, options, {
    brief: [
      "id",
      "dag_id",
      "from_date",
      "to_date",
      "state",
      "queued",
      "running",
      "success",
      "failed",
    ],
    whenEmpty: "There is no backfill.",
  });
}
