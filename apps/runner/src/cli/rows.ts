// The fields that commands print, under Airflow's names.
import { join } from "node:path";
import { type Masker, summariseSchedule } from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import { BUNDLE_NAME } from "../project/project.ts";
import type { Runner } from "../runner.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import type { DagRow, RunRow } from "../store/schema/tables.ts";
import { shownConf } from "../views/task-output.ts";

export async function dagFields({ project, store, vault }: Runner, dag: DagRow) {
  const { mask } = (await vault.secrets()).masker;
  const { manifest, number } = await store.version(dag.version);
  return {
    dag_id: dag.dag_id,
    fileloc: join(project.home, dag.file),
    relative_fileloc: dag.file,
    owners: manifest.owners.join(", "),
    is_paused: dag.is_paused === 1,
    schedule: mask(summariseSchedule(manifest.timetable)),
    tags: manifest.tags,
    description: manifest.description && mask(manifest.description),
    status: dag.status,
    bundle_name: BUNDLE_NAME,
    bundle_version: number,
  };
}

export function runFields(run: RunRow, masker: Masker) {
  return {
    dag_id: run.dag_id,
    run_id: run.run_id,
    state: run.state,
    run_type: run.type,
    run_after: isoTime(run.run_after),
    logical_date: isoTime(run.interval_start),
    data_interval_start: isoTime(run.interval_start),
    data_interval_end: isoTime(run.interval_end),
    start_date: isoTime(run.started_at),
    end_date: isoTime(run.ended_at),
    note: run.note && masker.mask(run.note),
    dag_run_id: run.run_id,
    conf: shownConf(run, masker),
  };
}

export function instanceFields(run: RunRow, row: InstanceRow) {
  return {
    dag_id: run.dag_id,
    run_id: run.run_id,
    logical_date: isoTime(run.interval_start),
    task_id: row.task_id,
    map_index: row.map_index,
    state: row.state,
    try_number: row.try_number,
    start_date: isoTime(row.started_at),
    end_date: isoTime(row.ended_at),
  };
}
