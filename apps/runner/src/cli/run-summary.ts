import { counted, formatDuration } from "@millrace/core";
import { describeColumnChange } from "../views/column-changes.ts";
import type { viewRunOutputs } from "../views/task-output.ts";
import { formatTable } from "./table.ts";
import { clip, tableShape } from "./task-text.ts";
import { paint, print, printable } from "./terminal.ts";

type Outputs = Awaited<ReturnType<typeof viewRunOutputs>>;

export function printSummary(run: Outputs): void {
  const took = (seconds: number): string => formatDuration(Math.round(seconds * 1000));
  const rows = run.tasks.map((task) => [
    task.task_id,
    task.state,
    String(task.try_number),
    task.duration === null ? "" : took(task.duration),
    outputText(task),
  ]);
  print(`\n${formatTable(["task", "state", "tries", "time", "output"], rows)}\n`);
  for (const { task_id, column_changes } of run.tasks) {
    if (column_changes.length === 0) continue;
    const changes = column_changes.map(describeColumnChange).join("; ");
    print(
      paint(
        "yellow",
        printable(`The columns of ${task_id} differ from its last successful run: ${changes}.`),
      ),
    );
  }

  const { data_interval_start: start, data_interval_end: end } = run;
  const verdict = run.state === "success" ? paint("green", "succeeded") : paint("red", "failed");
  print(
    `${run.dag_id} ${verdict} in ${took(run.duration ?? 0)}${start === end ? "" : ` for ${start} to ${end}`}`,
  );
}

function outputText({ tables, width, value }: Outputs["tasks"][number]): string {
  if (tables.length > 0) return clip(tables.map(tableShape).join("; "), 60);
  if (width !== null) return counted(width, "item");
  return (value ?? "") === "" ? "" : clip(JSON.stringify(value), 60);
}
