// Runs and task instances as the API shows them, under Airflow's names.
import { DEFAULT_QUEUE, type Json, type TaskState } from "@millrace/core/engine";
import { z } from "zod";
import { isoTime } from "../iso-time.ts";
import { BUNDLE_NAME } from "../project/project.ts";
import type { Runner } from "../runner.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import type { BriefRun } from "../store/queries/overview.ts";
import { listTries } from "../store/queries/tries.ts";
import type { Version } from "../store/queries/versions.ts";
import type { RunRow } from "../store/schema/tables.ts";
import { shownConf } from "../views/task-output.ts";
import {
  maybeNumber,
  maybeText,
  maybeTime,
  runState,
  runType,
  secondsBetween,
  taskState,
  time,
} from "./fields.ts";

const versionShape = z.object({
  id: z.string(),
  version_number: z.number(),
  dag_id: z.string(),
  bundle_name: z.string(),
});

function showVersion({ id, number, manifest }: Version): z.output<typeof versionShape> {
  return { id: String(id), version_number: number, dag_id: manifest.id, bundle_name: BUNDLE_NAME };
}

export const spanFields = { start_date: maybeTime, end_date: maybeTime, duration: maybeNumber };

export function showSpan({ started_at, ended_at }: Pick<RunRow, "started_at" | "ended_at">) {
  return {
    start_date: isoTime(started_at),
    end_date: isoTime(ended_at),
    duration: secondsBetween(started_at, ended_at),
  };
}

export const briefRunShape = z.object({
  dag_run_id: z.string(),
  state: runState,
  run_type: runType,
  logical_date: time,
  run_after: time,
  ...spanFields,
  missed_deadline: z.boolean(),
});

export function showBriefRun(run: BriefRun): z.output<typeof briefRunShape> {
  return {
    dag_run_id: run.run_id,
    state: run.state,
    run_type: run.type,
    logical_date: isoTime(run.interval_start),
    run_after: isoTime(run.run_after),
    ...showSpan(run),
    missed_deadline: run.missed_deadline === 1,
  };
}

export const runShape = briefRunShape.extend({
  dag_id: z.string(),
  dag_display_name: z.string(),
  queued_at: time,
  data_interval_start: time,
  data_interval_end: time,
  triggered_by: z.string(),
  triggering_user_name: maybeText,
  conf: z.unknown(),
  note: maybeText,
  last_scheduling_decision: maybeTime,
  dag_versions: z.array(versionShape),
  bundle_version: z.string(),
});

const TRIGGERED_BY = {
  scheduled: "timetable",
  backfill: "backfill",
  manual: "cli",
  asset_triggered: "asset",
  test: "test",
} as const;

export async function showRun(
  { store, vault }: Runner,
  run: RunRow,
): Promise<z.output<typeof runShape>> {
  const version = await store.version(run.version);
  const { masker } = await vault.secrets();
  return {
    ...showBriefRun(run),
    dag_id: run.dag_id,
    dag_display_name: run.dag_id,
    queued_at: isoTime(run.queued_at),
    data_interval_start: isoTime(run.interval_start),
    data_interval_end: isoTime(run.interval_end),
    triggered_by: run.triggered_via ?? TRIGGERED_BY[run.type],
    triggering_user_name: run.triggered_by,
    conf: shownConf(run, masker),
    note: run.note && masker.mask(run.note),
    last_scheduling_decision: isoTime(run.ended_at ?? run.started_at),
    dag_versions: [showVersion(version)],
    bundle_version: String(version.number),
  };
}

export const instanceShape = z.object({
  id: z.string(),
  task_id: z.string(),
  task_display_name: z.string(),
  dag_id: z.string(),
  dag_run_id: z.string(),
  map_index: z.number(),
  state: taskState.exclude(["pending"]).nullable().describe("Null while it waits for other tasks"),
  try_number: z.number(),
  max_tries: z.number(),
  ...spanFields,
  logical_date: time,
  run_after: time,
  scheduled_when: maybeTime,
  queued_when: maybeTime,
  operator: maybeText,
  operator_name: maybeText,
  pool: z.string(),
  pool_slots: z.number(),
  queue: z.string(),
  priority_weight: z.number(),
  hostname: maybeText,
  pid: maybeNumber,
  rendered_fields: z.unknown(),
  note: maybeText,
  dag_version: versionShape,
});

export async function showInstance(
  { store, vault }: Runner,
  run: RunRow,
  row: InstanceRow,
): Promise<z.output<typeof instanceShape>> {
  const version = await store.version(run.version);
  const task = version.graph.tasks.get(row.task_id);
  const last = row.try_number > 0 ? (await listTries(store.db, row)).at(-1) : undefined;
  const { masker } = await vault.secrets();
  const state = row.state as TaskState;
  return {
    id: String(row.id),
    task_id: row.task_id,
    task_display_name: row.task_id,
    dag_id: run.dag_id,
    dag_run_id: run.run_id,
    map_index: row.map_index,
    state: state === "pending" ? null : state,
    try_number: row.try_number,
    max_tries: row.tries_before + (task?.retries ?? 0),
    ...showSpan(row),
    logical_date: isoTime(run.interval_start),
    run_after: isoTime(run.run_after),
    // Neither moment is stored apart from the start.
    scheduled_when: isoTime(row.started_at),
    queued_when: isoTime(row.started_at),
    operator: task?.operator ?? null,
    operator_name: task?.operator ?? null,
    pool: row.pool,
    pool_slots: 1,
    queue: task?.queue ?? DEFAULT_QUEUE,
    priority_weight: row.priority,
    hostname: last?.host ?? null,
    pid: last?.pid ?? null,
    rendered_fields: masker.maskJson(JSON.parse(last?.rendered ?? "{}") as Json),
    note: row.note && masker.mask(row.note),
    dag_version: showVersion(version),
  };
}
