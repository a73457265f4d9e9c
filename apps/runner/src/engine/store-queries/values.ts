// Answers the queries on XComs, checkpoints and variables.
import { refusal } from "@millrace/core";
import { formatBytes, isFinal, limits } from "@millrace/core/engine";
import { removeVariable, setVariable } from "../../actions/variables.ts";
import { MAX_KEYS, type StoreQueries } from "../../child/store-queries.ts";
import { maskResult } from "../../execution/mask-report.ts";
import {
  deleteCheckpoints,
  putCheckpoint,
  readCheckpoint,
} from "../../store/queries/checkpoints.ts";
import { findInstance } from "../../store/queries/instances.ts";
import { findEarlierRunWith } from "../../store/queries/run-search.ts";
import { findRun } from "../../store/queries/runs.ts";
import { findVariable, listVariables } from "../../store/queries/secrets.ts";
import { measureXcoms, readXcoms, replaceXcoms, RESULT_KEY } from "../../store/queries/xcoms.ts";
import { type Asker, writeIfHeld } from "./asker.ts";

type XcomRequest = Parameters<StoreQueries["xcoms"]>[0];

export function valueQueries(asker: Asker) {
  const { runner, attempt } = asker;
  const { store } = runner;
  const { db } = store;
  const { run, task_id, map_index } = attempt.key;
  const actor = { username: `${attempt.request.run.dagId}.${task_id}`, via: "task" } as const;
  // A test keeps what it saves for an asset with its own run, so it moves no real watermark.
  const ownerOf = (asset: string | undefined, isReal = !attempt.isTest): string =>
    JSON.stringify(
      asset === undefined ? [run, task_id, map_index] : isReal ? [asset] : [run, asset],
    );

  return {
    xcoms: (request) => store.readThroughStalls(() => answerXcoms(asker, request)),

    async saveXcoms({ xcoms }) {
      if (run === 0) return;
      const changes = [...new Map(xcoms)].map(([key, result]) => {
        const masked =
          result === null ? undefined : maskResult({ kind: "success", result }, asker.log);
        return { key, result, masked_result: masked === undefined ? null : JSON.stringify(masked) };
      });
      // The try's own end is a durable write, and comes after this one.
      await writeIfHeld(asker, { durable: false }, async (tx, instance) => {
        const { count, bytes } = await replaceXcoms(tx.db, instance, changes);
        // A return value that is not a result yet lies among them.
        if (count > MAX_KEYS || bytes > 2 * limits.resultBytes) throw tooMany("XComs");
      });
    },

    checkpoint: ({ asset, key }) =>
      store.readThroughStalls(async () => {
        const now = await store.now();
        const own = await readCheckpoint(db, ownerOf(asset), key, now);
        return own ?? (attempt.isTest ? readCheckpoint(db, ownerOf(asset, true), key, now) : null);
      }),

    async setCheckpoint({ asset, key, value, expiresAt = null }) {
      if (run === 0) return;
      const kept = {
        run: asset === undefined || attempt.isTest ? run : null,
        expires_at: expiresAt,
      };
      const row = { owner: ownerOf(asset), key, result: value, ...kept };
      await writeIfHeld(asker, { durable: true }, async (tx) => {
        if ((await putCheckpoint(tx.db, row)) > MAX_KEYS) throw tooMany("checkpoints");
      });
    },

    async deleteCheckpoints({ asset, key }) {
      if (run === 0) return;
      await writeIfHeld(asker, { durable: true }, (tx) =>
        deleteCheckpoints(tx.db, ownerOf(asset), key),
      );
    },

    setVariable: ({ name, value, description }) =>
      store.readThroughStalls(() => setVariable(runner, actor, name, value, { description })),

    deleteVariable: ({ name }) =>
      store.readThroughStalls(async () => {
        if (await findVariable(db, name)) await removeVariable(runner, actor, name);
      }),

    variableNames: () =>
      store.readThroughStalls(async () => (await listVariables(db)).map(({ key }) => key)),
  } satisfies Partial<StoreQueries>;
}

/** A task that has ended has a stamp, by which a child that keeps its values knows that they hold. */
async function answerXcoms(
  { runner, attempt, sourceRun = attempt.key.run }: Asker,
  { dagId, runId, taskId, key, mapIndex, withEarlierRuns, unlessStamp }: XcomRequest,
): Promise<{ stamp: string | null; values: string[] | null }> {
  const { db } = runner.store;
  const own = attempt.request.run;
  const named =
    dagId === own.dagId && runId === own.runId
      ? { id: sourceRun, interval_start: own.intervalStart }
      : await findRun(db, dagId, runId);
  if (!named) return { stamp: null, values: [] };

  const whole = withEarlierRuns ? undefined : await findInstance(db, named.id, taskId);
  const isEnded = whole && whole.state !== "removed" && isFinal(whole.state);
  const stamp = isEnded ? [whole.id, whole.state, whole.clear_count, whole.ended_at].join() : null;
  if (stamp !== null && stamp === unlessStamp) return { stamp, values: null };

  let place = {
    run: named.id,
    taskId,
    mapIndex: whole?.width === null ? (mapIndex ?? -1) : mapIndex,
  };
  const bytes = place.mapIndex === undefined ? await measureXcoms(db, place, key) : 0;
  if (bytes > limits.mapResultsBytes)
    throw refusal(
      "map/results-too-large",
      `The values of task "${taskId}" take ${formatBytes(bytes)} together, over the limit of ${formatBytes(limits.mapResultsBytes)}.`,
      "Have each item write its data to a file, and return the path.",
    );
  let values = await readXcoms(db, place, key);
  for (let before = named.interval_start; withEarlierRuns && values.length === 0; ) {
    const filter = { dagId, before, withTests: attempt.isTest };
    const earlier = await findEarlierRunWith(
      db,
      filter,
      taskId,
      key === RESULT_KEY ? undefined : key,
    );
    if (!earlier) break;
    [before, place] = [earlier.interval_start, { ...place, run: earlier.id }];
    values = await readXcoms(db, place, key);
  }
  return { stamp, values };
}

function tooMany(what: string): Error {
  return refusal(
    "task/too-many-values",
    `The task saves more ${what} than the limit of ${MAX_KEYS}, or too large ones.`,
    "Put them into one value, or write them to a file.",
  );
}
