import { counted } from "@millrace/core";
import { type Command, Option } from "commander";
import type { Runner } from "../../runner.ts";
import { type ClearRequest, clearTasks, previewClear } from "../../runs/clear-tasks.ts";
import { requireRunToChange } from "../../runs/lookup.ts";
import { runsToClear } from "../../scheduling/clear-selection.ts";
import { instanceName } from "../../scheduling/instance-name.ts";
import { listRuns } from "../../store/queries/history.ts";
import type { Version } from "../../store/queries/versions.ts";
import { loadDag } from "../find-dag.ts";
import { mapIndexOption, matchTasks, parseDate } from "../inputs.ts";
import { withRunner } from "../session.ts";
import { formatTable } from "../table.ts";
import { confirm, print, tell } from "../terminal.ts";

interface ClearOptions extends ClearRequest {
  readonly taskRegex?: string;
  readonly runId?: string;
  readonly startDate?: string;
  readonly endDate?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function addTaskClearCommand(tasks: Command): void {
  tasks
    .command("clear <dag_id>")
    .description("Run tasks again; their earlier tries and logs are kept")
    .option(
      "-t, --task-regex <pattern>",
      "the task with this id, or else those that the pattern finds",
    )
    .addOption(new Option("--run-id <run>", "only in this run").conflicts(["startDate", "endDate"]))
    .option("-s, --start-date <date>", "only in intervals that start at or after this")
    .option("-e, --end-date <date>", "only in intervals that start at or before this")
    .option("-u, --upstream", "also the tasks before them")
    .option("-d, --downstream", "also the tasks after them")
    .addOption(
      new Option(
        "-f, --only-failed",
        "only failed tasks, and those that could not run because of them",
      ).conflicts("onlyRunning"),
    )
    .option("-r, --only-running", "only running tasks")
    .addOption(mapIndexOption())
    .option("--keep-version", "use the code that the run had, and not the latest")
    .option("--dry-run", "only show what would run again")
    .option("-y, --yes", "do not ask first")
    .action((dagId, options) => withRunner((runner) => clear(runner, dagId, options)));
}

async function clear(runner: Runner, dagId: string, options: ClearOptions): Promise<void> {
  const { store } = runner;
  const { dag, version } = await loadDag(runner, dagId);
  const { taskRegex, keepVersion } = options;
  const requestOn = (code: Version): ClearRequest => ({
    ...options,
    taskIds: taskRegex === undefined ? undefined : matchTasks(code, taskRegex),
  });
  const onLatest = keepVersion ? undefined : requestOn(version);
  const span = {
    from: parseDate(options.startDate, version, "--start-date"),
    to: parseDate(options.endDate, version, "--end-date"),
  };
  const runs =
    options.runId === undefined
      ? runsToClear(await listRuns(store.db, { dagId, ...span })).toReversed()
      : [await requireRunToChange(store, dag, options.runId)];
  const clears = await Promise.all(
    runs.map(
      async (run) => [run, onLatest ?? requestOn(await store.version(run.version))] as const,
    ),
  );

  if (!options.yes || options.dryRun) {
    const rows: string[][] = [];
    for (const [run, request] of clears)
      for (const task of await previewClear(store, run, request))
        rows.push([run.run_id, instanceName(task), task.state]);
    if (rows.length === 0) return tell("No task matches, so there is nothing to clear.");
    print(formatTable(["run_id", "task_id", "state"], rows));
    if (options.dryRun) return;
    await confirm(`Run ${counted(rows.length, "task")} again?`);
  }
  const count = await store.write(async (tx) => {
    let cleared = 0;
    for (const [run, request] of clears) cleared += (await clearTasks(tx, run.id, request)).length;
    return cleared;
  });
  tell(
    count === 0
      ? "No task matches, so there is nothing to clear."
      : `Cleared ${counted(count, "task")}.`,
  );
}
