import { refusal } from "@millrace/core";
import { isFinal, type TaskState } from "@millrace/core/engine";
import { Argument, type Command, Option } from "commander";
import type { Runtime } from "../../runtime.ts";
import { instanceName } from "../../scheduling/reasons.ts";
import { type ClearRequest, clearTasks, previewClear } from "../../services/clear.ts";
import { requireInstance, requireLatestRun, requireRun } from "../../services/lookup.ts";
import { markTask } from "../../services/mark.ts";
import { type InstanceRow, WHOLE_TASK, wholeTasks } from "../../store/instances.ts";
import { listItems } from "../../store/items.ts";
import { readLog } from "../../store/logs.ts";
import { listRuns } from "../../store/runs.ts";
import type { Db, RunRow } from "../../store/tables.ts";
import { matchTasks, parseDate, wholeNumber } from "../inputs.ts";
import { formatTable, outputOption, printRows } from "../output.ts";
import { instanceFields } from "../rows.ts";
import { loadDag, loadWorkingDag, watchUntil, withRuntime } from "../session.ts";
import { logText } from "../task-text.ts";
import { confirm, counted, paint, print, tell } from "../terminal.ts";

export function mapIndexOption(): Option {
  return new Option("--map-index <index>", "one item of a mapped task").argParser(wholeNumber(-1));
}

export function addTaskCommands(tasks: Command): void {
  tasks
    .command("list <dag_id>")
    .description("Print a DAG's task ids, parents first")
    .action((dagId) =>
      withRuntime(async (runtime) => {
        for (const taskId of (await loadWorkingDag(runtime, dagId)).version.graph.tasks.keys())
          print(taskId);
      }),
    );

  tasks
    .command("states-for-dag-run <dag_id> <run>")
    .description("Show the tasks of one run, given by its id or a date")
    .addOption(outputOption())
    .action((dagId, runName, options) =>
      withRuntime(async (runtime) => {
        const run = await requireRun(runtime.store, (await loadDag(runtime, dagId)).dag, runName);
        const rows = (await listInstances(runtime.store.db, run)).map((row) =>
          instanceFields(run, row),
        );
        const mapped = rows.some((row) => row.map_index !== WHOLE_TASK)
          ? (["map_index"] as const)
          : [];
        await printRows(rows, options, {
          brief: ["task_id", ...mapped, "state", "try_number", "start_date", "end_date"],
          whenEmpty: "The run has not started.",
        });
      }),
    );

  tasks
    .command("logs <dag_id> <task_id> [run]")
    .description("Print a task's log; by default that of its last try in the latest run")
    .option("--try, --try-number <number>", "an earlier try", wholeNumber(1))
    .addOption(mapIndexOption())
    .option("-f, --follow", "keep printing until the try ends")
    .action((dagId, taskId, run, options) =>
      withRuntime((runtime) => printLog(runtime, dagId, taskId, run, options)),
    );

  tasks
    .command("clear <dag_id>")
    .description("Run tasks again; their earlier tries and logs are kept")
    .option(
      "-t, --task-regex <pattern>",
      "the task with this id, or else those that the pattern finds",
    )
    .option("--run-id <run>", "only in this run")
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
    .action((dagId, options) => withRuntime((runtime) => clear(runtime, dagId, options)));

  tasks
    .command("mark <dag_id> <task_id> <run>")
    .addArgument(new Argument("<state>").choices(["success", "failed", "skipped"]))
    .description(
      "Give a task a state by hand; it is stopped if it runs, and the run goes on from there",
    )
    .addOption(mapIndexOption())
    .action((dagId, taskId, runName, state, { mapIndex }) =>
      withRuntime(async (runtime) => {
        const { dag } = await loadDag(runtime, dagId);
        await runtime.store.write(async (tx) =>
          markTask(tx, (await requireRun(tx, dag, runName)).id, { taskId, mapIndex }, state),
        );
        tell(`Marked ${instanceName({ taskId, mapIndex: mapIndex ?? WHOLE_TASK })} as ${state}.`);
      }),
    );
}

/** A mapped task appears as its items, once it has any. */
async function listInstances(db: Db, run: RunRow): Promise<InstanceRow[]> {
  const rows: InstanceRow[][] = [];
  for (const row of await wholeTasks(db, run.id))
    rows.push(row.width ? await listItems(db, run.id, row.task_id) : [row]);
  return rows.flat();
}

async function printLog(
  runtime: Runtime,
  dagId: string,
  taskId: string,
  runName: string | undefined,
  options: { tryNumber?: number; mapIndex?: number; follow?: boolean },
): Promise<void> {
  const { store } = runtime;
  const { dag } = await loadDag(runtime, dagId);
  const run =
    runName === undefined
      ? await requireLatestRun(store.db, dag)
      : await requireRun(store, dag, runName);
  const readRow = (): Promise<InstanceRow> =>
    requireInstance(store, run, taskId, options.mapIndex ?? WHOLE_TASK);
  const first = await readRow();
  const tryNumber = options.tryNumber ?? Math.max(1, first.try_number);
  if (tryNumber > first.try_number && !options.follow) {
    throw refusal(
      "task/no-log",
      `Task "${taskId}" has had ${first.try_number} tries in run "${run.run_id}", and is ${first.state}.`,
      `See why with: millrace why ${dagId} ${run.run_id} ${taskId}`,
    );
  }
  if (first.width)
    tell(
      `This task is mapped. Add --map-index, from 0 to ${first.width - 1}, for the log of an item.`,
    );

  let cursor = 0;
  await watchUntil(runtime, async () => {
    const row = await readRow();
    for (let hasMore = true; hasMore; ) {
      const page = await readLog(store.db, { ...row, try_number: tryNumber }, cursor);
      if (page.lines.length > 0)
        print(
          page.lines
            .map((line) => `${paint("dim", new Date(line[0]).toISOString())} ${logText(line)}`)
            .join("\n"),
        );
      ({ cursor, hasMore } = page);
    }
    const isOver =
      row.try_number > tryNumber ||
      (!row.lease_token &&
        !row.resumes_try &&
        (row.try_number === tryNumber || isFinal(row.state as TaskState)));
    return !options.follow || isOver || undefined;
  });
}

interface ClearOptions extends ClearRequest {
  readonly taskRegex?: string;
  readonly runId?: string;
  readonly startDate?: string;
  readonly endDate?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

async function clear(runtime: Runtime, dagId: string, options: ClearOptions): Promise<void> {
  const { store } = runtime;
  const { dag, version } = await loadDag(runtime, dagId);
  const request = {
    ...options,
    taskIds: options.taskRegex === undefined ? undefined : matchTasks(version, options.taskRegex),
  };
  const span = {
    from: parseDate(options.startDate, version, "--start-date"),
    to: parseDate(options.endDate, version, "--end-date"),
  };
  const runs =
    options.runId === undefined
      ? (await listRuns(store.db, { dagId, ...span })).toReversed()
      : [await requireRun(store, dag, options.runId)];

  if (!options.yes || options.dryRun) {
    const rows: string[][] = [];
    for (const run of runs)
      for (const task of await previewClear(store, run, request))
        rows.push([run.run_id, instanceName(task), task.state]);
    if (rows.length === 0) return tell("No task matches, so there is nothing to clear.");
    print(formatTable(["run_id", "task_id", "state"], rows));
    if (options.dryRun) return;
    await confirm(`Run ${counted(rows.length, "task")} again?`);
  }
  const count = await store.write(async (tx) => {
    let cleared = 0;
    for (const run of runs) cleared += (await clearTasks(tx, run.id, request)).length;
    return cleared;
  });
  tell(
    count === 0
      ? "No task matches, so there is nothing to clear."
      : `Cleared ${counted(count, "task")}.`,
  );
}
