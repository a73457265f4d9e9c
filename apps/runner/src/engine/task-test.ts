import { join } from "node:path";
import { refusal } from "@millrace/core";
import {
  type AttemptQueries,
  type AttemptWork,
  decodeValue,
  intervalForTrigger,
  type Json,
  type TaskManifest,
  type TaskState,
  toDisplay,
  unknownTask,
  type ZonedInterval,
} from "@millrace/core/engine";
import { serialiseConf } from "../conf.ts";
import type { Attempt, Report } from "../execution/attempt.ts";
import { attemptRunOf } from "../execution/make-attempt.ts";
import { superviseAttempt, type SuperviseOptions } from "../execution/supervise-attempt.ts";
import type { Runner } from "../runner.ts";
import { requireRun } from "../runs/lookup.ts";
import { intervalIn } from "../runs/run-dates.ts";
import { usualZoneOf } from "../runs/usual-zone.ts";
import { runIdFor } from "../scheduling/run-ids.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { listRuns } from "../store/queries/history.ts";
import { readStoredItems, readStoredResult } from "../store/queries/results.ts";
import { findRun } from "../store/queries/runs.ts";
import { maskerOf } from "../views/view.ts";
import { queriesFor } from "./attempt-queries.ts";
import { storeQueriesFor } from "./store-queries/index.ts";
import { stateQueries } from "./state-queries.ts";

/** One task, set up to be tested on the latest code with nothing recorded. */
interface TaskTest {
  readonly task: TaskManifest;
  /** The values of upstream tasks are read from this stored run. */
  readonly sourceRunId: string | undefined;
  perform(
    work: AttemptWork,
    mapIndex: number,
    options: Pick<SuperviseOptions, "signal" | "onLog">,
  ): Promise<TaskTestResult>;
}

export interface TaskTestResult extends Pick<Report, "outcome" | "rendered"> {
  /** What the task returned, masked. */
  readonly value: Json;
}

interface TaskTestRequest {
  readonly dagId: string;
  readonly taskId: string;
  /** A run's id, or a date that picks an interval. */
  readonly runOrDate?: string;
  readonly conf?: unknown;
}

export async function prepareTaskTest(
  runner: Runner,
  { dagId, taskId, runOrDate, conf }: TaskTestRequest,
): Promise<TaskTest> {
  const { store, project } = runner;
  const { db } = store;
  const dag = await runner.loader.dagToTest(dagId);
  const now = await store.now();
  const { manifest, graph } = await store.version(dag.version);
  const task = graph.tasks.get(taskId);
  if (!task) throw unknownTask(dagId, taskId, graph.tasks.keys());

  const isDate =
    runOrDate !== undefined && /^\d/.test(runOrDate) && !(await findRun(db, dagId, runOrDate));
  const named =
    runOrDate === undefined || isDate ? undefined : await requireRun(store, { dagId, runOrDate });
  const { start, end, timezone }: ZonedInterval = isDate
    ? await intervalIn(store, dag, { text: runOrDate, field: "The date" })
    : intervalForTrigger(manifest.timetable, now, undefined, cursorOf(dag));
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
    ...(manifest.timetable.followsInputs && {
      timezone: timezone ?? (await usualZoneOf(store, dag)),
    }),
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

  async function fromSource<Stored extends { state: TaskState }>(
    parent: string,
    read: (run: number) => Promise<Stored>,
  ): Promise<Stored> {
    const stored = source && (await read(source.id));
    if (stored && stored.state !== "pending") return stored;
    throw refusal(
      "task/no-upstream-value",
      `Task "${taskId}" needs the value of "${parent}", which has not run${isDate ? " for this date" : ""}.`,
      `Run the DAG once, with: millrace dags test ${dagId}${isDate ? ` ${runOrDate}` : ""}`,
    );
  }
  const queries: Partial<AttemptQueries> = {
    fixParams: async (encoded) => encoded,
    result: (parent, mapIndex) =>
      fromSource(parent, (id) => readStoredResult(db, id, parent, mapIndex)),
    items: (parent, field) => fromSource(parent, (id) => readStoredItems(db, id, parent, field)),
  };
  const idFor = (work: AttemptWork): string =>
    (work.kind === "expand" && task.mappedGroup) || taskId;
  const attemptFor = (work: AttemptWork, mapIndex: number): Attempt => ({
    lease: { id: 0, token: "" },
    key: { run: 0, task_id: idFor(work), map_index: mapIndex, try_number: 1 },
    version: dag.version,
    request: {
      run,
      taskId: idFor(work),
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
  });

  return {
    task,
    sourceRunId: source?.run_id,
    async perform(work, mapIndex, options) {
      const attempt = attemptFor(work, mapIndex);
      const { outcome, rendered, maskedResult } = await superviseAttempt(
        runner,
        runner.pool("tasks"),
        attempt,
        {
          ...options,
          // The next test writes over this folder, and no real run's files are touched.
          filesDir: join(project.filesDir, dagId, "trial"),
          queriesFor: (version, log) => ({
            ...queriesFor(runner, attempt, version),
            ...storeQueriesFor({ runner, attempt, version, log, sourceRun: source?.id }),
            ...stateQueries(store, attempt, log),
            ...queries,
          }),
        },
      );
      const value =
        outcome.kind === "success"
          ? (maskedResult ?? toDisplay(decodeValue(outcome.result)))
          : null;
      return { outcome, rendered, value: (await maskerOf(runner)).maskJson(value) };
    },
  };
}
