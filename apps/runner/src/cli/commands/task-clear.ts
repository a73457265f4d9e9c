import { type Command, Option } from "commander";
import { clear } from "../../actions/clear.ts";
import { loadDag } from "../../actions/load-dags.ts";
import type { Runner } from "../../runner.ts";
import { type ClearSelection, viewClear } from "../../views/clear.ts";
import { clearedRows, countCleared } from "../cleared-text.ts";
import { mapIndexOption, typedDate } from "../inputs.ts";
import { cliActor, withRunner } from "../session.ts";
import { formatTable } from "../table.ts";
import { confirm, print, tell } from "../terminal.ts";

interface ClearOptions extends Omit<ClearSelection, "runs" | "taskPattern"> {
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
    .option(
      "-e, --end-date <date>",
      "only in intervals that start at or before this; a date includes its whole day",
    )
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
    .addOption(
      new Option(
        "--all-items",
        "of a partly failed map, also the items that did not fail",
      ).conflicts(["onlyFailed", "onlyRunning", "mapIndex"]),
    )
    .option("--keep-version", "use the code that the run had, and not the latest")
    .option("--dry-run", "only show what would run again")
    .option("-y, --yes", "do not ask first")
    .action((dagId, options) => withRunner((runner) => askAndClear(runner, dagId, options)));
}

const NOTHING = "No task matches, so there is nothing to clear.";

async function askAndClear(runner: Runner, dagId: string, options: ClearOptions): Promise<void> {
  const { runId, startDate, endDate, taskRegex, dryRun, yes, ...scope } = options;
  await loadDag(runner, dagId);
  const span = { from: typedDate(startDate, "--start-date"), to: typedDate(endDate, "--end-date") };
  const selection = {
    ...scope,
    taskPattern: taskRegex,
    runs: { dagId, ...(runId === undefined ? span : { runOrDate: runId }) },
  };
  if (!yes || dryRun) {
    const preview = await viewClear(runner, selection);
    if (preview.length === 0) return tell(NOTHING);
    print(formatTable(["run_id", "task_id", "state"], clearedRows(preview)));
    if (dryRun) return;
    await confirm(`Run ${countCleared(preview)} again?`);
  }
  const cleared = await clear(runner, cliActor(), selection);
  tell(cleared.length === 0 ? NOTHING : `Cleared ${countCleared(cleared)}.`);
}
