import { MillraceError, refusal } from "@millrace/core";
import { type AttemptQueries, isFinal, readSqlFile, unknownTask } from "@millrace/core/engine";
import type { Attempt } from "../execution/attempt.ts";
import { sqlFolders } from "../project/project.ts";
import type { Runner } from "../runner.ts";
import { requireDag } from "../runs/lookup.ts";
import { createManualRun } from "../runs/manual-run.ts";
import { isInvalidated } from "../runs/invalidated-tasks.ts";
import { findInstance } from "../store/queries/instances.ts";
import { readStoredResult } from "../store/queries/results.ts";
import { findRun, findRunAt, getRun, updateRun } from "../store/queries/runs.ts";
import type { Version } from "../store/queries/versions.ts";
import type { StateQueries } from "./state-queries.ts";

/** Answers the queries that a child sends during one attempt. */
export function queriesFor(
  runner: Runner,
  attempt: Attempt,
  version: Version,
): Omit<AttemptQueries, keyof StateQueries> {
  const { project, store, vault } = runner;
  const { db } = store;
  const runKey = attempt.key.run;

  return {
    async result(taskId) {
      const result = await store.readThroughStalls(() => readStoredResult(db, runKey, taskId));
      if (isFinal(result.state) || attempt.request.work.kind === "callback") return result;
      // Either the trigger rule does not wait for that task, or it was cleared as this try began.
      const isStopped = await store.readThroughStalls(() =>
        isInvalidated(db, version.graph, runKey, attempt.key.task_id),
      );
      if (!isStopped) return result;
      throw refusal(
        "task/stopped",
        `The task was stopped, since "${taskId}" was cleared before its value was read.`,
        "It starts over by itself.",
      );
    },
    variable: (key) => store.readThroughStalls(() => vault.variable(key)),
    connection: (connId) => store.readThroughStalls(() => vault.connection(connId)),
    // Only a file that is named inside a task's own code is unknown at load, and so not in the version.
    sqlFile: async (path) =>
      Object.hasOwn(version.manifest.sqlFiles, path)
        ? (version.manifest.sqlFiles[path] as string)
        : readSqlFile(path, sqlFolders(project, version.file)),

    fixParams: (encoded) =>
      store.write(
        async (tx) => {
          const { params } = await getRun(tx.db, runKey);
          if (params === null) await updateRun(tx.db, runKey, { params: encoded });
          return params ?? encoded;
        },
        { waitsOutStalls: true, durable: false },
      ),

    triggerDag: ({ dagId, runId, params, date }) =>
      store.readThroughStalls(async () => {
        const { run } = attempt.request;
        // Under `dags test` this command runs the triggered DAG, as no scheduler may be running.
        const testOwner =
          (attempt.isTest && runKey > 0 && (await getRun(db, runKey)).test_owner) || undefined;
        const request = {
          dagId,
          runId,
          conf: params,
          date: date?.getTime(),
          triggeredBy: `${run.dagId}.${attempt.key.task_id}`,
          triggeredVia: "operator" as const,
          testOwner,
          tested: testOwner ? await runner.loader.dagToTest(dagId) : undefined,
        };
        // The run id makes this safe to repeat.
        await createManualRun(store, runner.validateParams, request).catch((error: unknown) => {
          if (!MillraceError.is(error) || error.code !== "run/exists") throw error;
        });
      }),

    dagState: (request) =>
      store.readThroughStalls(async () => {
        const { dagId, taskId } = request;
        const dag = await requireDag(db, dagId);
        const { graph } = await store.version(dag.version);
        if (taskId !== undefined && !graph.tasks.has(taskId))
          throw unknownTask(dagId, taskId, graph.tasks.keys());
        // A test run must not release, or fail, the real runs that wait for its DAG.
        const types = attempt.isTest
          ? undefined
          : (["scheduled", "backfill", "manual", "asset_triggered"] as const);
        const run =
          "runId" in request
            ? await findRun(db, dagId, request.runId)
            : await findRunAt(db, dagId, request.date.getTime(), types);
        if (!run || taskId === undefined) return run?.state;
        const state = (await findInstance(db, run.id, taskId))?.state;
        return state === undefined || state === "removed" ? "pending" : state;
      }),
  };
}
