import type { Command } from "commander";
import { loadWorkingDag } from "../../actions/load-dags.ts";
import { viewDocs } from "../../views/docs.ts";
import { outputOption, type OutputOptions, printRows } from "../output.ts";
import { withRunner } from "../session.ts";
import { print, printable, tell } from "../terminal.ts";

export function addDocsCommand(dags: Command): void {
  dags
    .command("docs <dag_id> [task_id]")
    .description("Print the Markdown of a DAG and its tasks, or of one task")
    .addOption(outputOption())
    .action((dagId: string, taskId: string | undefined, options: OutputOptions) =>
      withRunner(async (runner) => {
        await loadWorkingDag(runner, dagId);
        const { doc_md, tasks } = await viewDocs(runner, dagId, taskId);
        const rows = [
          ...(taskId === undefined && doc_md ? [{ task_id: null, doc_md }] : []),
          ...tasks,
        ];
        if (options.output === "json" || options.output === "yaml") return printRows(rows, options);
        if (rows.length === 0)
          return tell(`${taskId ?? dagId} has no docs. Give it some with the setting \`doc\`.`);
        const sections = rows.map((row) =>
          row.task_id === (taskId ?? null) ? row.doc_md : `## Task ${row.task_id}\n\n${row.doc_md}`,
        );
        print(printable(sections.join("\n\n")));
      }),
    );
}
