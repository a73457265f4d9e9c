import { refusal } from "@millrace/core";
import { isFinal, type TaskState } from "@millrace/core/engine";
import { Command } from "commander";
import type { Runner } from "../../runner.ts";
import { requireInstance, requireLatestRun, requireRun } from "../../runs/lookup.ts";
import { type InstanceRow, WHOLE_TASK } from "../../store/queries/instances.ts";
import { readLog } from "../../store/queries/logs.ts";
import { loadDag } from "../find-dag.ts";
import { mapIndexOption, wholeNumber } from "../inputs.ts";
import { watchUntil, withRunner } from "../session.ts";
import { logText } from "../task-text.ts";
import { paint, print, tell } from "../terminal.ts";

export function addTaskLogsCommand(tasks: Command): void {
  tasks
    .command("logs <dag_id> <task_id> [run]")
    .description("Print a task's log; by default that of its last try in the latest run")
    .option("--try, --try-number <number>", "an earlier try", wholeNumber(1))
    .addOption(mapIndexOption())
    .option("-f, --follow", "keep printing until the try ends")
    .action((dagId, taskId, run, options) =>
      withRunner((runner) => printLog(runner, dagId, taskId, run, options)),
    );
}

async function printLog(
  runner: Runner,
  dagId: string,
  taskId: string,
  runName: string | undefined,
  options: { tryNumber?: number; mapIndex?: number; follow?: boolean },
): Promise<void> {
  const { store, vault } = runner;
  const { dag } = await loadDag(runner, dagId);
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
  await watchUntil(runner, async () => {
    const row = await readRow();
    // For the secrets that were added since the lines were stored.
    const { mask } = (await vault.secrets()).masker;
    for (let hasMore = true; hasMore; ) {
      const page = await readLog(store.db, { ...row, try_number: tryNumber }, cursor);
      if (page.lines.length > 0)
        print(
          page.lines
            .map(
              ([at, level, text]) =>
                `${paint("dim", new Date(at).toISOString())} ${logText([at, level, mask(text)])}`,
            )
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
