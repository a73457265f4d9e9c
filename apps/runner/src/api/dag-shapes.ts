// DAGs and their tasks as the API shows them.
import { join } from "node:path";
import { describeSchedule, summariseSchedule, type TaskManifest } from "@millrace/core/engine";
import { z } from "zod";
import { isoTime } from "../iso-time.ts";
import { BUNDLE_NAME } from "../project/project.ts";
import type { Runner } from "../runner.ts";
import type { DagRow } from "../store/schema/tables.ts";
import { maybeNumber, maybeText, maybeTime } from "./fields.ts";

export const dagShape = z.object({
  dag_id: z.string(),
  dag_display_name: z.string(),
  description: maybeText,
  is_paused: z.boolean(),
  is_stale: z.boolean(),
  has_import_errors: z.boolean(),
  fileloc: z.string(),
  relative_fileloc: z.string(),
  bundle_name: z.string(),
  bundle_version: z.string(),
  owners: z.array(z.string()),
  tags: z.array(z.object({ name: z.string(), dag_id: z.string() })),
  timetable_summary: z.string(),
  timetable_description: z.string(),
  timezone: z.string(),
  catchup: z.boolean(),
  max_active_runs: z.number(),
  max_active_tasks: maybeNumber,
  next_dagrun_logical_date: maybeTime,
  next_dagrun_data_interval_start: maybeTime,
  next_dagrun_data_interval_end: maybeTime,
  next_dagrun_run_after: maybeTime,
});

export async function showDag({ project, store, vault }: Runner, dag: DagRow) {
  const { dag_id } = dag;
  const { manifest, number } = await store.version(dag.version);
  const { mask } = (await vault.secrets()).masker;
  const { description, timetable } = manifest;
  return {
    dag_id,
    dag_display_name: dag_id,
    description: description && mask(description),
    is_paused: dag.is_paused === 1,
    is_stale: dag.status !== "active",
    has_import_errors: dag.status === "broken",
    fileloc: join(project.home, dag.file),
    relative_fileloc: dag.file,
    bundle_name: BUNDLE_NAME,
    bundle_version: String(number),
    owners: manifest.owners,
    tags: manifest.tags.map((name) => ({ name, dag_id })),
    timetable_summary: mask(summariseSchedule(timetable)),
    timetable_description: mask(await describeSchedule(timetable)),
    timezone: timetable.timezone,
    catchup: timetable.catchup,
    max_active_runs: manifest.maxActiveRuns,
    max_active_tasks: manifest.maxActiveTasks,
    next_dagrun_logical_date: isoTime(dag.next_start),
    next_dagrun_data_interval_start: isoTime(dag.next_start),
    next_dagrun_data_interval_end: isoTime(dag.next_end),
    next_dagrun_run_after: isoTime(dag.next_end),
  };
}

/** A task as its DAG declares it. */
export const taskShape = z.object({
  task_id: z.string(),
  operator: z.string(),
  group: maybeText,
  is_mapped: z.boolean(),
});

export function showTask({
  id,
  operator,
  group,
  mapped,
}: TaskManifest): z.output<typeof taskShape> {
  return { task_id: id, operator, group, is_mapped: mapped };
}
