import type { Command } from "commander";
import { answerApproval } from "../../actions/approvals.ts";
import { loadDag } from "../../actions/load-dags.ts";
import { instanceName } from "../../instance-name.ts";

import { viewApprovals } from "../../views/approvals.ts";
import { mapIndexOption, parseJsonInput } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { UNPAGED } from "../../paging.ts";
import { cliActor, withRunner } from "../session.ts";
import { tell } from "../terminal.ts";

interface AnswerOptions {
  readonly mapIndex?: number;
  readonly answer?: string;
  readonly comment?: string;
}

export function addApprovalCommands(approvals: Command): void {
  approvals
    .command("list [dag_id]")
    .description("List the questions that wait for an answer; JSON has their details and schemas")
    .addOption(outputOption())
    .action((dagId, options) =>
      withRunner(async (runner) => {
        if (dagId !== undefined) await loadDag(runner, dagId);
        const { items } = await viewApprovals(runner, dagId, UNPAGED);
        const mapped = items.some((row) => row.map_index >= 0) ? (["map_index"] as const) : [];
        await printRows(items, options, {
          brief: ["dag_id", "task_id", ...mapped, "dag_run_id", "question", "expires_at"],
          whenEmpty: "Nothing waits for an answer.",
        });
      }),
    );

  const declare = (verb: string, description: string, isApproved: boolean): Command =>
    approvals
      .command(`${verb} <dag_id> <task_id>`)
      .argument("[run]", "its id or a date, if the task waits in several runs")
      .description(description)
      .option("-m, --comment <text>", "a remark for the task and its log")
      .addOption(mapIndexOption())
      .action((dagId, taskId, runOrDate, { mapIndex, answer, comment }: AnswerOptions) =>
        withRunner(async (runner) => {
          await loadDag(runner, dagId);
          const name = { dagId, runOrDate, taskId, mapIndex };
          const { dag_run_id } = await answerApproval(runner, cliActor(), name, {
            isApproved,
            answer: answer === undefined ? undefined : parseJsonInput(answer, "The answer"),
            comment,
          });
          tell(`${isApproved ? "Approved" : "Rejected"} ${instanceName(name)} in ${dag_run_id}.`);
        }),
      );
  declare("approve", "Let a waiting task succeed", true).option(
    "-a, --answer <json>",
    "the answer, if the question takes one",
  );
  declare("reject", "Have a waiting task fail, or be skipped if it says so", false);
}
