import { didYouMean, refusal } from "@millrace/core";
import { conflict, notFound, parseInstant, unknownTask } from "@millrace/core/engine";
import { isoTime } from "../iso-time.ts";
import { listed } from "../listed.ts";
import { listLoadErrors } from "../store/queries/dag-files.ts";
import { findDag, listDags } from "../store/queries/dags.ts";
import { listRuns } from "../store/queries/history.ts";
import { findInstance, type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import { findRun, listRunsAt } from "../store/queries/runs.ts";
import type { DagRow, Db, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

/** A DAG that has a history, whether or not its file still loads. */
export async function requireDag(db: Db, dagId: string): Promise<DagRow> {
  const dag = await findDag(db, dagId);
  if (dag) return dag;
  const known = (await listDags(db))
    .filter(({ status }) => status !== "missing")
    .map((row) => row.dag_id);
  const broken = (await listLoadErrors(db))
    .slice(0, 3)
    .map(({ location, message, remedy }) => `\n  ${location}: ${message} ${remedy}`);
  throw notFound(
    "dag/unknown",
    `There is no DAG "${dagId}".${didYouMean(dagId, known)}`,
    broken.length > 0
      ? `It may be in a file that fails to load:${broken.join("")}\nSee them all with: millrace dags list-import-errors`
      : "List the DAGs with: millrace dags list",
  );
}

/** A DAG that can be given new runs. */
export async function requireLoadedDag(db: Db, dagId: string): Promise<DagRow> {
  const dag = await requireDag(db, dagId);
  if (dag.status === "active") return dag;
  const error = (await listLoadErrors(db)).find(({ path }) => path === dag.file);
  if (error)
    throw conflict(
      "dag/not-loaded",
      `DAG "${dagId}" fails to load. ${error.location}: ${error.message}`,
      error.remedy,
    );
  throw conflict(
    "dag/not-loaded",
    `DAG "${dagId}" is no longer in ${dag.file} or any other file.`,
    "Put it back to run it again. Its history is kept.",
  );
}

/** The run with this id, or else those whose interval starts at or contains this date, newest first. */
async function requireRuns(
  reader: Reader,
  dag: DagRow,
  runIdOrDate: string,
): Promise<[RunRow, ...RunRow[]]> {
  const named = await findRun(reader.db, dag.dag_id, runIdOrDate);
  if (named) return [named];
  if (!/^\d{4}-/.test(runIdOrDate)) throw unknownRun(dag.dag_id, runIdOrDate);
  const { timezone } = (await reader.version(dag.version)).manifest.timetable;
  const instant = parseInstant(runIdOrDate, timezone, "The date");
  const [newest, ...others] = await listRunsAt(reader.db, dag.dag_id, instant);
  if (newest) return [newest, ...others];
  const reading = ` In the DAG's time zone, ${timezone}, that date is ${isoTime(instant)}.`;
  throw unknownRun(dag.dag_id, runIdOrDate, reading);
}

export async function requireRun(
  reader: Reader,
  dag: DagRow,
  runIdOrDate: string,
): Promise<RunRow> {
  return (await requireRuns(reader, dag, runIdOrDate))[0];
}

/** For a change, a date must stand for one run. Tests count only where there is no real run. */
export async function requireRunToChange(
  reader: Reader,
  dag: DagRow,
  runIdOrDate: string,
): Promise<RunRow> {
  const runs = await requireRuns(reader, dag, runIdOrDate);
  const real = runs.filter(({ type }) => type !== "test");
  if (real.length <= 1) return real[0] ?? runs[0];
  throw refusal(
    "run/ambiguous-date",
    `DAG "${dag.dag_id}" has several runs for ${runIdOrDate}: ${listed(real.map((run) => run.run_id))}.`,
    "Give the id of the one that you mean.",
  );
}

export function unknownRun(dagId: string, runId: string, note = ""): Error {
  return notFound(
    "run/unknown",
    `DAG "${dagId}" has no run "${runId}".${note}`,
    `List its runs with: millrace dags list-runs ${dagId}`,
  );
}

export async function requireLatestRun(db: Db, { dag_id: dagId }: DagRow): Promise<RunRow> {
  const [run] = await listRuns(db, { dagId, limit: 1 });
  if (run) return run;
  throw notFound(
    "run/unknown",
    `DAG "${dagId}" has no run yet.`,
    `See why with: millrace why ${dagId}`,
  );
}

export async function requireInstance(
  reader: Reader,
  run: RunRow,
  taskId: string,
  mapIndex: number,
): Promise<InstanceRow> {
  const row = await findInstance(reader.db, run.id, taskId, mapIndex);
  if (row && row.state !== "removed") return row;
  const { graph } = await reader.version(run.version);
  if (!graph.tasks.has(taskId)) throw unknownTask(run.dag_id, taskId, graph.tasks.keys());
  throw notFound(
    "task/unknown-instance",
    mapIndex === WHOLE_TASK
      ? `Run "${run.run_id}" has not started, so it has no task "${taskId}" yet.`
      : `Task "${taskId}" has no item ${mapIndex} in run "${run.run_id}".`,
    `List the run's tasks with: millrace tasks states-for-dag-run ${run.dag_id} ${run.run_id}`,
  );
}
