import { refusal } from "@millrace/core";
import {
  type AttemptQueries,
  type AttemptWork,
  intervalForTrigger,
  parseInstant,
  type TaskManifest,
  unknownTask,
} from "@millrace/core/engine";
import type { Attempt } from "../execution/attempt.ts";
import { attemptRunOf } from "../execution/make-attempt.ts";
import { serialiseConf } from "../conf.ts";
import { requireRun } from "../runs/lookup.ts";
import { runIdFor } from "../scheduling/run-ids.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { listRuns } from "../store/queries/history.ts";
import { readStoredResult } from "../store/queries/results.ts";
import { findRun } from "../store/queries/runs.ts";
import type { DagRow, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";

/** One task, set up to be tried on the latest code with nothing recorded. */
export interface TaskTest {
  readonly task: TaskManifest;
  /** The stored run that lends it the values of upstream tasks. */
  readonly source: RunRow | undefined;
  readonly queries: Partial<AttemptQueries>;
  attempt(work: AttemptWork, mapIndex: number): Attempt;
}

export interface TaskTestRequest {
  readonly taskId: string;
  /** A run's id, or a date that picks an interval. */
  readonly runOrDate?: string;
  readonly conf?: unknown;
}

export async function prepareTaskTest(
  reader: Reader,
  dag: DagRow,
  { taskId, runOrDate, conf }: TaskTestRequest,
  now: number,
): Promise<TaskTest> {
  const { db } = reader;
  const dagId = dag.dag_id;
  const { manifest, graph } = await reader.version(dag.version);
  const task = graph.tasks.get(taskId);
  if (!task) throw unknownTask(dagId, taskId, graph.tasks.keys());

  const isDate =
    runOrDate !== undefined && /^\d/.test(runOrDate) && !(await findRun(db, dagId, runOrDate));
  const named =
    runOrDate === undefined || isDate ? undefined : await requireRun(reader, dag, runOrDate);
  const date = isDate
    ? parseInstant(runOrDate, manifest.timetable.timezone, "The date")
    : undefined;
  const { start, end } = intervalForTrigger(manifest.timetable, now, date, cursorOf(dag));
  // Values from another interval would be wrong for a date that was asked for.
  const source =
    named ??
    (await listRuns(db, { dagId, limit: 1, ...(isDate ? { from: start, to: start } : {}) }))[0];

  const fresh = {
    dagId,
    runId: runIdFor("test", now),
    type: "test",
    intervalStart: start,
    intervalEnd: end,
    runAfter: now,
    conf: {},
    params: null,
  } as const;
  const run = {
    ...(named ? attemptRunOf(named) : fresh),
    ...(conf === undefined
      ? {}
      : { conf: JSON.parse(serialiseConf(conf)) as unknown, params: null }),
  };

  return {
    task,
    source,
    queries: {
      fixParams: async (encoded) => encoded,
      async result(parent) {
        const result = source && (await readStoredResult(db, source.id, parent));
        if (result && result.state !== "pending") return result;
        throw refusal(
          "task/no-upstream-value",
          `Task "${taskId}" needs the value of "${parent}", which has not run${isDate ? " for this date" : ""}.`,
          `Run the DAG once, with: millrace dags test ${dagId}${isDate ? ` ${runOrDate}` : ""}`,
        );
      },
    },
    attempt: (work, mapIndex) => ({
      lease: { id: 0, token: "" },
      key: { run: 0, task_id: taskId, map_index: mapIndex, try_number: 1 },
      version: dag.version,
      request: {
        run,
        taskId,
        mapIndex,
        tryNumber: 1,
        clearCount: 0,
        timeoutMs: task.timeoutMs,
        work,
      },
      triesUsed: 1,
      resumesTry: false,
      isTest: true,
      startedAt: now,
    }),
  };
}
