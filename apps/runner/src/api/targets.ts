// What a path names.
import { parseInstant } from "@millrace/core/engine";
import { requireDag, unknownRun } from "../runs/lookup.ts";
import { findRun } from "../store/queries/runs.ts";
import type { Db, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

export const DAG = "/api/v2/dags/{dag_id}";
export const RUN = `${DAG}/dagRuns/{dag_run_id}` as const;
export const TASK = `${RUN}/taskInstances/{task_id}` as const;

interface RunName {
  readonly dag_id: string;
  readonly dag_run_id: string;
}

export async function runNamed(db: Db, { dag_id, dag_run_id }: RunName): Promise<RunRow> {
  const run = await findRun(db, dag_id, dag_run_id);
  if (run) return run;
  await requireDag(db, dag_id);
  throw unknownRun(dag_id, dag_run_id);
}

/** In the DAG's time zone, unless it has an offset. */
export async function dateIn(
  reader: Reader,
  dagId: string,
  text: string,
  field: string,
): Promise<number> {
  const { manifest } = await reader.version((await requireDag(reader.db, dagId)).version);
  return parseInstant(text, manifest.timetable.timezone, field);
}
