import {
  decodeValue,
  type Json,
  notFound,
  type TableSummary,
  toDisplay,
} from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import { type InstanceName, requireInstance, requireRun, type RunName } from "../runs/lookup.ts";
import { type InstanceRow, wholeTasks } from "../store/queries/instances.ts";
import { readStoredResult } from "../store/queries/results.ts";
import { listTries, maskedResults } from "../store/queries/tries.ts";
import type { Db } from "../store/schema/tables.ts";
import { readColumnChanges } from "./column-changes.ts";
import { runFields, spanFields } from "./runs.ts";
import { defineView } from "./view.ts";

/** Gives a task's value in the form in which it is shown, or undefined when it has none. */
async function readDisplayValue(db: Db, row: InstanceRow): Promise<Json | undefined> {
  const { value, mapIndexes = [row.map_index] } = await readStoredResult(
    db,
    row.run,
    row.task_id,
    row.map_index,
  );
  if (value === null) return undefined;
  const masked = await maskedResults(db, row.run, row.task_id);
  const shown = [value].flat().map((encoded, place) => {
    const stored = masked.get(mapIndexes[place] as number);
    return stored === undefined
      ? toDisplay(encoded && decodeValue(encoded))
      : (JSON.parse(stored) as Json);
  });
  return typeof value === "string" ? (shown[0] as Json) : shown;
}

export const viewResult = defineView(
  async ({ store }, name: InstanceName) => {
    const run = await requireRun(store, name);
    const row = await requireInstance(store, run, name.taskId, name.mapIndex);
    const value = await readDisplayValue(store.db, row);
    if (value === undefined)
      throw notFound(
        "task/no-value",
        `Task "${row.task_id}" has no value in run "${run.run_id}", where it is ${row.state}.`,
        "A task has one once it has run and succeeded.",
      );
    return {
      key: "return_value",
      value,
      timestamp: isoTime(row.ended_at ?? run.queued_at),
      task_id: row.task_id,
      dag_id: run.dag_id,
      run_id: run.run_id,
      map_index: row.map_index,
      logical_date: isoTime(run.interval_start),
    };
  },
  ["key"],
);

/** Sums up a run with what each task gave: its tables, its number of items or its value. */
export const viewRunOutputs = defineView(async ({ store }, name: RunName) => {
  const run = await requireRun(store, name);
  const tasks = [];
  for (const row of await wholeTasks(store.db, run.id)) {
    const tables = JSON.parse(
      (await listTries(store.db, row)).at(-1)?.tables ?? "[]",
    ) as TableSummary[];
    const task = { taskId: row.task_id, mapIndex: row.map_index };
    const hasPlainValue = tables.length === 0 && row.width === null;
    tasks.push({
      task_id: row.task_id,
      state: row.state,
      try_number: row.try_number,
      width: row.width,
      ...spanFields(row),
      tables: tables.map(({ rowCount, columns }) => ({ rowCount, columns: Object.keys(columns) })),
      column_changes: (await readColumnChanges(store.db, run, task, tables)).flat(),
      value: hasPlainValue ? await readDisplayValue(store.db, row) : undefined,
    });
  }
  return { ...(await runFields(store, run)), tasks };
});
