import { counted, formatDuration } from "@millrace/core";
import type { TableSummary } from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import type { Runner } from "../runner.ts";
import { type InstanceRow, wholeTasks } from "../store/queries/instances.ts";
import { listTries } from "../store/queries/tries.ts";
import type { RunRow } from "../store/schema/tables.ts";
import { describeColumnChange } from "../views/column-changes.ts";
import { readColumnChanges, readShownResult } from "../views/task-output.ts";
import { formatTable } from "./table.ts";
import { clip, tableShape } from "./task-text.ts";
import { paint, print, printable } from "./terminal.ts";

export async function printSummary(runner: Runner, run: RunRow): Promise<void> {
  const rows: string[][] = [];
  const notes: string[] = [];
  for (const task of await wholeTasks(runner.store.db, run.id)) {
    const tables = JSON.parse(
      (await listTries(runner.store.db, task)).at(-1)?.tables ?? "[]",
    ) as TableSummary[];
    const changes = (
      await readColumnChanges(
        runner.store.db,
        run,
        { taskId: task.task_id, mapIndex: task.map_index },
        tables,
      )
    ).flat();
    if (changes.length > 0)
      notes.push(
        `The columns of ${task.task_id} differ from its last successful run: ${changes.map(describeColumnChange).join("; ")}.`,
      );
    const took =
      task.started_at === null || task.ended_at === null
        ? ""
        : formatDuration(task.ended_at - task.started_at);
    rows.push([
      task.task_id,
      task.state,
      String(task.try_number),
      took,
      await outputText(runner, task, tables),
    ]);
  }
  print(`\n${formatTable(["task", "state", "tries", "time", "output"], rows)}\n`);
  for (const note of notes) print(paint("yellow", printable(note)));
  const interval =
    run.interval_start === run.interval_end
      ? ""
      : ` for ${isoTime(run.interval_start)} to ${isoTime(run.interval_end)}`;
  const verdict = run.state === "success" ? paint("green", "succeeded") : paint("red", "failed");
  print(
    `${run.dag_id} ${verdict} in ${formatDuration((run.ended_at ?? 0) - (run.started_at ?? 0))}${interval}`,
  );
}

async function outputText(
  { store, vault }: Runner,
  task: InstanceRow,
  tables: readonly TableSummary[],
): Promise<string> {
  if (tables.length > 0) return clip(tables.map(tableShape).join("; "), 60);
  if (task.width !== null) return counted(task.width, "item");
  const value = (await readShownResult(store.db, vault, task)) ?? "";
  return value === "" ? "" : clip(JSON.stringify(value), 60);
}
