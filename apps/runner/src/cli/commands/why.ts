import type { Command } from "commander";
import type { Runner } from "../../runner.ts";
import { requireLatestRun, requireRun } from "../../runs/lookup.ts";
import { findRun } from "../../store/queries/runs.ts";
import type { Reason } from "../../views/reasons.ts";
import { whyDag, whyRun, whyTask } from "../../views/why.ts";
import { loadDag } from "../find-dag.ts";
import { mapIndexOption } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { print, printable } from "../terminal.ts";

export function addWhyCommand(program: Command): void {
  program
    .command("why <dag_id> [run] [task_id]")
    .description("Say why a DAG, a run or a task has not run, and what would let it")
    .addOption(mapIndexOption())
    .addOption(outputOption())
    .action((dagId, run, taskId, options: OutputOptions & { mapIndex?: number }) =>
      withRunner(async (runner) => {
        const { kind, sentence } = await explain(runner, dagId, run, taskId, options.mapIndex);
        const reason = { kind, sentence: (await runner.vault.secrets()).masker.mask(sentence) };
        if (options.output === "json" || options.output === "yaml")
          await printRows([reason], options);
        else print(printable(reason.sentence));
      }),
    );
}

async function explain(
  runner: Runner,
  dagId: string,
  runName?: string,
  taskId?: string,
  mapIndex?: number,
): Promise<Reason> {
  const { store } = runner;
  const { dag, version } = await loadDag(runner, dagId);
  const now = await store.now();
  if (runName === undefined) return whyDag(store, dag, now);
  if (
    taskId === undefined &&
    version.graph.tasks.has(runName) &&
    !(await findRun(store.db, dagId, runName))
  ) {
    return whyTask(
      store,
      dag,
      await requireLatestRun(store.db, dag),
      { taskId: runName, mapIndex },
      now,
    );
  }
  const run = await requireRun(store, dag, runName);
  return taskId === undefined
    ? whyRun(store, dag, run, now)
    : whyTask(store, dag, run, { taskId, mapIndex }, now);
}
