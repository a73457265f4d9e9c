import { Argument, type Command } from "commander";
import { requireRun, requireRunToChange } from "../../runs/lookup.ts";
import { markTask } from "../../runs/mark.ts";
import { instanceName } from "../../scheduling/instance-name.ts";
import { type InstanceRow, WHOLE_TASK, wholeTasks } from "../../store/queries/instances.ts";
import { listItems } from "../../store/queries/items.ts";
import type { Db, RunRow } from "../../store/schema/tables.ts";
import { loadDag, loadWorkingDag } from "../find-dag.ts";
import { mapIndexOption } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { instanceFields } from "../rows.ts";
import { withRunner } from "../session.ts";
import { print, tell } from "../terminal.ts";

export function addTaskCommands(tasks: Command): void {
  tasks
    .command("list <dag_id>")
    .description("Print a DAG's task ids, parents first")
    .action((dagId) =>
      withRunner(async (runner) => {
        for (const taskId of (await loadWorkingDag(runner, dagId)).version.graph.tasks.keys())
          print(taskId);
      }),
    );

  tasks
    .command("states-for-dag-run <dag_id> <run>")
    .description("Show the tasks of one run, given by its id or a date")
    .addOption(outputOption())
    .action((dagId, runName, options) =>
      withRunner(async (runner) => {
        const run = await requireRun(runner.store, (await loadDag(runner, dagId)).dag, runName);
        const rows = (await listInstances(runner.store.db, run)).map((row) =>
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
    .command("mark <dag_id> <task_id> <run>")
    .addArgument(new Argument("<state>").choices(["success", "failed", "skipped"]))
    .description(
      "Give a task a state by hand; it is stopped if it runs, and the run goes on from there",
    )
    .addOption(mapIndexOption())
    .action((dagId, taskId, runName, state, { mapIndex }) =>
      withRunner(async (runner) => {
        const { dag } = await loadDag(runner, dagId);
        await runner.store.write(async (tx) =>
          markTask(
            tx,
            (await requireRunToChange(tx, dag, runName)).id,
            { taskId, mapIndex },
            state,
          ),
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
