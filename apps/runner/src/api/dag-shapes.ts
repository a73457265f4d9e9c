// DAGs and their tasks as the API shows them.
import { z } from "zod";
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
  run_timeout: maybeNumber.describe("In seconds"),
  next_dagrun_logical_date: maybeTime,
  next_dagrun_data_interval_start: maybeTime,
  next_dagrun_data_interval_end: maybeTime,
  next_dagrun_run_after: maybeTime,
});

/** A task as its DAG declares it. */
export const taskShape = z.object({
  task_id: z.string(),
  operator: z.string(),
  group: maybeText,
  is_mapped: z.boolean(),
  role: z.enum(["setup", "teardown"]).nullable(),
});
