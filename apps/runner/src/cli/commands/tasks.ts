import { Argument, type Command } from "commander";
import { loadDag, loadWorkingDag } from "../../actions/load-dags.ts";
import { editInstance, stopInstance } from "../../actions/runs.ts";
import { instanceName } from "../../instance-name.ts";
import { viewTaskStates, viewTries } from "../../views/instances.ts";
import { viewNames } from "../../views/names.ts";
import { mapIndexOption } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { cliActor, withRunner } from "../session.ts";
import { print, tell } from "../terminal.ts";

export function addTaskCommands(tasks: Command): void {
  tasks
    .command("list <dag_id>")
    .description("Print a DAG's task ids, parents first")
    .action((dagId) =>
      withRunner(async (runner) => {
        await loadWorkingDag(runner, dagId);
        for (const taskId of await viewNames(runner, "tasks", dagId)) print(taskId);
      }),
    );

  tasks
    .command("states-for-dag-run <dag_id> <run>")
    .description("Show the tasks of one run, given by its id or a date")
    .addOption(outputOption())
    .action((dagId, runOrDate, options) =>
      withRunner(async (runner) => {
        await loadDag(runner, dagId);
        const rows = await viewTaskStates(runner, { dagId, runOrDate });
        const mapped = rows.some((row) => row.map_index >= 0) ? (["map_index"] as const) : [];
        const marked = rows.some((row) => row.is_marked) ? (["is_marked"] as const) : [];
        await printRows(rows, options, {
          brief: ["task_id", ...mapped, "state", ...marked, "try_number", "start_date", "end_date"],
          whenEmpty: "The run has not started.",
        });
      }),
    );

  tasks
    .command("tries <dag_id> <task_id> <run>")
    .description("List a task's tries, each with the version that it ran")
    .addOption(mapIndexOption())
    .addOption(outputOption())
    .action((dagId, taskId, runOrDate, options) =>
      withRunner(async (runner) => {
        await loadDag(runner, dagId);
        const tries = await viewTries(runner, {
          dagId,
          runOrDate,
          taskId,
          mapIndex: options.mapIndex,
        });
        const rows = tries.map(({ dag_version, ...rest }) => ({
          ...rest,
          version: dag_version.version_number,
        }));
        await printRows(rows, options, {
          brief: ["try_number", "state", "version", "start_date", "end_date"],
          whenEmpty: "The task has not run.",
        });
      }),
    );

  tasks
    .command("stop <dag_id> <task_id> <run>")
    .description("Fail a task that has not ended, with no retry; a map keeps its finished items")
    .addOption(mapIndexOption())
    .action((dagId, taskId, runOrDate, { mapIndex }) =>
      withRunner(async (runner) => {
        await loadDag(runner, dagId);
        await stopInstance(runner, cliActor(), { dagId, runOrDate, taskId, mapIndex });
        tell(`Stopped ${instanceName({ taskId, mapIndex })}.`);
      }),
    );

  tasks
    .command("mark <dag_id> <task_id> <run>")
    .addArgument(new Argument("<state>").choices(["success", "failed", "skipped"]))
    .description(
      "Give a task a state by hand; it is stopped if it runs, and the run goes on from there",
    )
    .addOption(mapIndexOption())
    .action((dagId, taskId, runOrDate, state, { mapIndex }) =>
      withRunner(async (runner) => {
        await loadDag(runner, dagId);
        await editInstance(runner, cliActor(), { dagId, runOrDate, taskId, mapIndex }, { state });
        tell(`Marked ${instanceName({ taskId, mapIndex })} as ${state}.`);
      }),
    );
}
