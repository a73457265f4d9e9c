import type { Command } from "commander";
import { loadDag } from "../../actions/load-dags.ts";
import { viewWhy } from "../../views/why.ts";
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
    .action((dagId, runOrDate, taskId, options: OutputOptions & { mapIndex?: number }) =>
      withRunner(async (runner) => {
        await loadDag(runner, dagId);
        const { mapIndex } = options;
        const { kind, sentence } = await viewWhy(runner, { dagId, runOrDate, taskId, mapIndex });
        if (options.output === "json" || options.output === "yaml")
          await printRows([{ kind, sentence }], options);
        else print(printable(sentence));
      }),
    );
}
