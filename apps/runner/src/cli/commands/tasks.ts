import { Argument, type Command } from "commander";
import { instanceName } from "../../scheduling/reasons.ts";
import { requireRun, requireRunToChange } from "../../services/lookup.ts";
import { markTask } from "../../services/mark.ts";
import { type InstanceRow, WHOLE_TASK, wholeTasks } from "../../store/instances.ts";
import { listItems } from "../../store/items.ts";
import type { Db, RunRow } from "../../store/tables.ts";
import { loadDag, loadWorkingDag } from "../find-dag.ts";
import { mapIndexOption } from "../inputs.ts";
import { outputOption, printRows } from "../output.ts";
import { instanceFields } from "../rows.ts";
import { withRuntime } from "../session.ts";
import { print, tell } from "../terminal.ts";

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
