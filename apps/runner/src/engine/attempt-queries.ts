import { refusal } from "@millrace/core";
import { type AttemptQueries, isFinal, readSqlFile } from "@millrace/core/engine";
import type { Attempt } from "../execution/attempt.ts";
import { sqlFolders } from "../project/project.ts";
import type { Runner } from "../runner.ts";
import { isInvalidated } from "../runs/invalidated-tasks.ts";
import { readStoredResult } from "../store/queries/results.ts";
import { getRun, updateRun } from "../store/queries/runs.ts";
import type { Version } from "../store/queries/versions.ts";
import { otherDagQueries } from "./other-dags.ts";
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

    ...otherDagQueries(runner, attempt, version),
  };
}
