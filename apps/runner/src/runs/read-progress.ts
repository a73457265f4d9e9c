import {
  type Interval,
  type Progress,
  type ProgressRequest,
  type RunType,
  scheduledIntervalOf,
  unknownTask,
} from "@millrace/core/engine";
import { progressOver, type RunOutcome } from "../scheduling/progress.ts";
import { listClaims } from "../store/queries/claims.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { runStatesDuring } from "../store/queries/runs-by-time.ts";
import type { DagRow, Db } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import { requireDag } from "./lookup.ts";
import { dateIn, intervalAt } from "./run-dates.ts";

/** A test run must not release, or fail, the real runs that wait for its DAG. */
export function countsFor(run: { type: RunType }, isAskedByTest: boolean): boolean {
  return isAskedByTest || run.type !== "test";
}

/** Says how far a DAG has come with some time, alike for `waitForTask` and for `why`. */
export async function readProgress(
  reader: Reader,
  { dagId, taskId, during }: ProgressRequest,
  isAskedByTest: boolean,
): Promise<Progress> {
  const dag = await requireDagWithTask(reader, dagId, taskId);
  const { timetable } = (await reader.version(dag.version)).manifest;
  const asked = typeof during === "string" ? await timeOfDate(reader, dag, during) : during;
  // Where runs stand for ticks, time with no tick in it belongs to the tick before.
  const tick = timetable.trigger && scheduledIntervalOf(timetable, asked, cursorOf(dag));
  const span = tick && tick.start < asked.start ? tick : asked;
  const runs = (await runStatesDuring(reader.db, dagId, span, taskId))
    // A cancelled run never started, and leaves its time to another.
    .filter((run) => run.state !== "cancelled" && countsFor(run, isAskedByTest))
    .map(({ start, end, state, started_at: startedAt, taskState }): RunOutcome => {
      const ofTask = taskState === null || taskState === "removed" ? "pending" : taskState;
      return { start, end, state, startedAt, awaited: taskId === undefined ? state : ofTask };
    });
  const cleaned = await cleanedRuns(reader.db, dagId, span);
  return progressOver(span, [...cleaned, ...runs], timetable, cursorOf(dag));
}

export async function requireDagWithTask(
  reader: Reader,
  dagId: string,
  taskId?: string,
): Promise<DagRow> {
  const dag = await requireDag(reader.db, dagId);
  const { graph } = await reader.version(dag.version);
  if (taskId === undefined || graph.tasks.has(taskId)) return dag;
  throw unknownTask(dagId, taskId, graph.tasks.keys());
}

/** A bare date stands for all the runs whose `ds` it is, and not for the one that reaches into it. */
async function timeOfDate(reader: Reader, dag: DagRow, text: string): Promise<Interval> {
  const date = await dateIn(reader, dag, { text, field: "date" });
  if (date.start === date.end) return date;
  return {
    start: Math.max(date.start, (await intervalAt(reader, dag, date)).start),
    end: date.end,
  };
}

/** Only the state of the whole run outlives a cleaning, so it stands for each of its tasks. */
async function cleanedRuns(db: Db, dagId: string, span: Interval): Promise<RunOutcome[]> {
  return (await listClaims(db, dagId, span.start, Math.max(span.start, span.end - 1)))
    .filter(({ run, start, end }) => run === null && (end > span.start || start >= span.start))
    .map(({ start, end, state }) => ({ start, end, state, awaited: state, startedAt: null }));
}
