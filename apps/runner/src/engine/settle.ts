import { errorLines, type Transition, transitionFor, wasInterrupted } from "@millrace/core/engine";
import { NoResultError } from "kysely";
import type { Report } from "../execution/attempt.ts";
import { advanceRun, updateOutlets } from "../runs/advance-run.ts";
import { startOverIfInvalidated } from "../runs/reopen-run.ts";
import {
  deleteCallbackIfHeld,
  enqueueCallback,
  releaseCallbackIfHeld,
} from "../store/queries/callbacks.ts";
import {
  findInstance,
  type InstanceRow,
  type InstanceUpdate,
  WHOLE_TASK,
} from "../store/queries/instances.ts";
import { putItems } from "../store/queries/items.ts";
import { releaseIfHeld, settleIfHeld } from "../store/queries/leases.ts";
import { appendLogs, type LogChunk, type LogLine } from "../store/queries/logs.ts";
import { runReader, type RunReader } from "../store/queries/runs.ts";
import { type TryKey, updateTry } from "../store/queries/tries.ts";
import type { Tx } from "../store/store.ts";

type Closing = Transition["log"];

/**
 * Stores how attempts ended, and plans what follows in their runs. A report whose lease is gone is late,
 * and changes nothing.
 */
export async function settleReports(
  tx: Tx,
  reports: readonly Report[],
  random: () => number,
): Promise<void> {
  const changedTasks = new Map<number, Set<string>>();
  const runOf = runReader(tx.db);

  const stored: LogChunk[] = [];
  const failed: TryKey[] = [];
  for (const report of reports) {
    const { key, request } = report.attempt;
    const isCallback = request.work.kind === "callback";
    const closing = isCallback
      ? await settleCallback(tx, report)
      : await settleTry(tx, report, runOf, random());
    if (!closing) continue;
    const lines = closing.map(([level, text]): LogLine => [tx.now, level, text]);
    stored.push({ key, lines: [...report.log, ...lines] });
    if (isCallback) continue;
    changedTasks.set(key.run, (changedTasks.get(key.run) ?? new Set<string>()).add(key.task_id));
    if (report.outcome.kind === "failed" && key.map_index === WHOLE_TASK) failed.push(key);
  }
  await appendLogs(tx.db, stored);
  if (stored.length > 0) tx.announce("progress");
  for (const [id, taskIds] of changedTasks) await advanceRun(tx, await runOf(id), taskIds);
  // Last, since it can end a run that `runOf` has read.
  for (const key of failed) await startOverIfInvalidated(tx, key);
}

/** A callback that takes its process down with it must not do so for ever. */
const MAX_CALLBACK_STARTS = 5;

async function settleCallback(tx: Tx, { attempt, outcome }: Report): Promise<Closing | undefined> {
  if (attempt.request.work.kind !== "callback") return undefined;
  const { name } = attempt.request.work;
  const isCutShort =
    wasInterrupted(outcome) ||
    (outcome.kind === "failed" && outcome.error.code === "task/process-died");
  if (isCutShort && attempt.triesUsed < MAX_CALLBACK_STARTS) {
    return (await releaseCallbackIfHeld(tx.db, attempt.lease))
      ? [["warn", `The ${name} callback was cut short, and is called again.`]]
      : undefined;
  }
  if (!(await deleteCallbackIfHeld(tx.db, attempt.lease))) return undefined;
  if (outcome.kind !== "failed") return [["info", `Called ${name}.`]];
  const { dagId, runId } = attempt.request.run;
  tx.emit({
    kind: "notice",
    dagId,
    message: `The ${name} callback in ${runId} failed: ${outcome.error.message}`,
  });
  return [["error", `The ${name} callback failed:`], ...errorLines(outcome.error)];
}

async function settleTry(
  tx: Tx,
  report: Report,
  runOf: RunReader,
  random: number,
): Promise<Closing | undefined> {
  const { attempt, outcome } = report;
  const { key, request } = attempt;
  // A report can be so late that its run and its version were cleaned away.
  const version = await tx
    .version(attempt.version)
    .catch((error: unknown) =>
      error instanceof NoResultError ? undefined : Promise.reject(error),
    );
  if (!version) return undefined;
  const task = version.graph.tasks.get(key.task_id);
  const durationMs = Math.max(0, tx.now - attempt.startedAt);
  const transition = transitionFor(
    outcome,
    {
      task,
      triesUsed: attempt.triesUsed,
      isPoke: task?.kind === "sensor" && request.work.kind === "try",
      resumesTry: attempt.resumesTry,
      skipsRetryDelay: attempt.isTest,
      durationMs,
    },
    random,
  );
  const { error, items, callback } = transition;

  const isHeld = await settleIfHeld(tx.db, attempt.lease, fieldsAfter(transition, tx.now));
  if (!isHeld) return settleStoppedTry(tx, report, transition);

  const run = await runOf(key.run);
  await recordTry(tx, report, transition);
  if (items)
    await putItems(tx.db, (await findInstance(tx.db, key.run, key.task_id)) as InstanceRow, items);
  if (transition.to === "success" && key.map_index === WHOLE_TASK)
    await updateOutlets(tx, run, version, key.task_id);
  if (callback) {
    await enqueueCallback(tx.db, { ...run, version: attempt.version }, key, callback, error);
  }
  tx.emit({
    kind: "task",
    dagId: request.run.dagId,
    runId: request.run.runId,
    taskId: key.task_id,
    mapIndex: key.map_index,
    state: transition.to,
    tryNumber: key.try_number,
    durationMs,
    error,
    detail: error ? undefined : transition.log[0]?.[1],
    tables: outcome.kind === "success" ? outcome.tables : undefined,
  });
  return transition.log;
}

/** The task was cleared, marked or cancelled while it ran, and keeps the state it was given. */
async function settleStoppedTry(
  tx: Tx,
  report: Report,
  { tryState }: Transition,
): Promise<Closing | undefined> {
  if (!(await releaseIfHeld(tx.db, report.attempt.lease))) return undefined;
  const error = report.outcome.kind === "failed" ? report.outcome.error : undefined;
  await recordTry(tx, report, { tryState: tryState === "running" ? "failed" : tryState, error });
  tx.announce("work");
  return [["warn", "This try was stopped, since its task was cleared, marked or cancelled."]];
}

function fieldsAfter(transition: Transition, now: number): InstanceUpdate {
  const { to, tryState, delayMs, items, result, chosen } = transition;
  return {
    state: to,
    wake_at: delayMs === undefined ? null : now + delayMs,
    resumes_try: tryState === "running" ? 1 : 0,
    ended_at: tryState === "running" || items ? null : now,
    width: items?.length ?? null,
    result: result ?? null,
    chosen: chosen ? JSON.stringify(chosen) : null,
  };
}

async function recordTry(
  tx: Tx,
  { attempt, outcome, rendered, maskedResult, pid }: Report,
  { tryState, error }: Pick<Transition, "tryState" | "error">,
): Promise<void> {
  await updateTry(tx.db, attempt.key, {
    state: tryState,
    ended_at: tryState === "running" ? null : tx.now,
    pid: pid ?? null,
    error: error ? JSON.stringify(error) : null,
    rendered: rendered === undefined ? null : JSON.stringify(rendered),
    masked_result: maskedResult === undefined ? null : JSON.stringify(maskedResult),
    tables:
      outcome.kind === "success" && outcome.tables?.length ? JSON.stringify(outcome.tables) : null,
  });
}
