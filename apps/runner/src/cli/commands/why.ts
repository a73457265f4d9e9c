import type { Command } from "commander";
import type { Runtime } from "../../runtime.ts";
import type { Reason } from "../../scheduling/reasons.ts";
import { requireLatestRun, requireRun } from "../../services/lookup.ts";
import { whyDag, whyRun, whyTask } from "../../services/why.ts";
import { findRun } from "../../store/runs.ts";
import { loadDag } from "../find-dag.ts";
import { mapIndexOption } from "../inputs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { withRuntime } from "../session.ts";
import { print, printable } from "../terminal.ts";

export function addWhyCommand(program: Command): void {
  program
    .command("why <dag_id> [run] [task_id]")
    .description("Say why a DAG, a run or a task has not run, and what would let it")
    .addOption(mapIndexOption())
    .addOption(outputOption())
    .action((dagId, run, taskId, options: OutputOptions & { mapIndex?: number }) =>
      withRuntime(async (runtime) => {
        const { kind, sentence } = await explain(runtime, dagId, run, taskId, options.mapIndex);
        const reason = { kind, sentence: (await runtime.vault.secrets()).masker.mask(sentence) };
        if (options.output === "json" || options.output === "yaml")
          await printRows([reason], options);
        else print(printable(reason.sentence));
      }),
    );
}

async function explain(
  runtime: Runtime,
  dagId: string,
  runName?: string,
  taskId?: string,
  mapIndex?: number,
): Promise<Reason> {
  const { store } = runtime;
  const { dag, version } = await loadDag(runtime, dagId);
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
