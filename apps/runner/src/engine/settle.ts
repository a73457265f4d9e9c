import { counted } from "@millrace/core";
import {
  type Indexes,
  type Transition,
  transitionFor,
  unionOfIndexes,
} from "@millrace/core/engine";
import type { Report } from "../execution/attempt.ts";
import { advanceRun, type Advancing } from "../runs/advance-run.ts";
import { callBackAfterTry } from "../runs/alerts.ts";
import { emitTryEnd } from "../runs/endings.ts";
import { noteTry } from "../runs/milestones.ts";
import { tasksOfManyPlans } from "../runs/planned-tasks.ts";
import { findLeased, type Lease, releaseIfHeld, settleIfHeld } from "../store/queries/leases.ts";
import { appendLogs, type LogChunk, type LogLine } from "../store/queries/logs.ts";
import type { SmallResult } from "../store/queries/results.ts";
import { findRunByKey, getRun, runReader, type RunReads } from "../store/queries/runs.ts";
import { insertTries, tryKeyOf, updateTry } from "../store/queries/tries.ts";
import type { RunRow } from "../store/schema/tables.ts";
import { allOf, sideBySide } from "../store/side-by-side.ts";
import type { Tx } from "../store/store.ts";
import { causeOf, isolate, isolateEach, recordFault, setRunAside, type StepTx } from "./faults.ts";
import { settleCallback } from "./settle-callback.ts";
import { fieldsAfter, settleTries } from "./settle-tries.ts";

/**
 * Stores how attempts ended, and plans what follows in their runs. A report whose lease is gone is late,
 * and changes nothing. Gives the reports that could not be stored, not even as failures, and the results
 * that the next tasks may be sent.
 */
export async function settleReports(
  tx: StepTx,
  reports: readonly Report[],
  random: () => number,
  runReads?: RunReads,
): Promise<{ unsettled: Report[]; results: SmallResult[] }> {
  const results: SmallResult[] = [];
  const runOf = runReader(
    tx,
    reports.map(({ attempt }) => attempt.key),
    runReads,
  );
  const logs: LogChunk[] = [];
  const changed = new Map<number, Map<string, Indexes>>();
  const unsettled: Report[] = [];

  const ends = await isolateEach(
    tx,
    reports,
    async (some) => {
      const tries = some.filter((report) => !isCallback(report));
      const calls = some.filter(isCallback).map((report) => settleCallback(tx, report));
      return (await allOf([settleTries(tx, tries, runOf, random), ...calls])).flat();
    },
    async (report, error) => {
      const { key, request, lease } = report.attempt;
      if (isCallback(report))
        await recordFault(tx, { dag_id: request.run.dagId, run: key.run, kind: "record" }, error);
      if (isCallback(report) || !(await failTry(tx, lease, "recorded", error, report.log)))
        unsettled.push(report);
    },
  );
  for (const settled of ends) {
    const { report } = settled;
    const { key } = report.attempt;
    logs.push({ key, lines: [...report.log, ...timed(tx, settled.log)] });
    // A sensor that goes on waiting changes nothing for the other tasks.
    if (isCallback(report) || settled.to === "up_for_reschedule") continue;
    const inRun = changed.get(key.run) ?? new Map<string, Indexes>();
    changed.set(key.run, inRun);
    inRun.set(key.task_id, unionOfIndexes([inRun.get(key.task_id), [key.map_index]]));
    for (const taskId of settled.skipped ?? []) inRun.set(taskId, "all");
    if (settled.to === "success" && report.outcome.kind === "success")
      results.push({ key, encoded: report.outcome.result });
  }
  await storeLogs(tx, logs);

  const tasks = changed.size > 1 && !tx.savepoint ? tasksOfManyPlans(tx) : undefined;
  await sideBySide(tx, [...changed], async (tx, [id, changedItems]) =>
    followUp(tx, await runOf(id), [...changedItems.keys()], { changedItems, tasks }),
  );
  return { unsettled, results };
}

function isCallback({ attempt }: Report): boolean {
  return attempt.request.work.kind === "callback";
}

/** Plans what follows in the run. If planning fails, the run is set aside with a fault. */
export async function followUp(
  tx: StepTx,
  run: RunRow,
  changed: Iterable<string> | "all",
  advancing?: Advancing,
): Promise<void> {
  const plan = (): Promise<void> => advanceRun(tx, run, changed, advancing);
  await isolate(tx, plan, (error) => setRunAside(tx, { dag_id: run.dag_id, run: run.id }, error));
}

/** Lines that the store refuses are dropped, and the log says so in their place. */
export async function storeLogs(tx: StepTx, chunks: readonly LogChunk[]): Promise<void> {
  const onFault = async ({ key, lines }: LogChunk, error: unknown): Promise<void> => {
    const note = `${counted(lines.length, "line")} of this log could not be stored: ${causeOf(error)}.`;
    await isolate(
      tx,
      () => appendLogs(tx.db, [{ key, lines: [[tx.now, "error", note]] }]),
      async () => {
        // The run may have been cleaned away, and its logs with it.
        const run = await findRunByKey(tx.db, key.run);
        if (run) await recordFault(tx, { dag_id: run.dag_id, run: run.id, kind: "record" }, error);
      },
    );
  };
  await isolateEach(tx, chunks, (some) => appendLogs(tx.db, some), onFault);
  if (chunks.length > 0) tx.announce("progress");
}

/**
 * Fails a leased try that the engine could not handle. It needs only the task's own row, since
 * anything else may be broken. Returns false, and keeps the lease, if even that write fails.
 */
export async function failTry(
  tx: StepTx,
  lease: Lease,
  what: "started" | "recorded",
  cause: unknown,
  log: readonly LogLine[] = [],
): Promise<boolean> {
  const row = await findLeased(tx.db, lease);
  if (!row) return true;
  const ifPossible = <Result>(work: () => Promise<Result>) => isolate(tx, work, () => {});
  const run = await getRun(tx.db, row.run);
  const version = await ifPossible(() => tx.version(run.version));
  const error = {
    code: what === "started" ? "task/not-started" : "task/not-recorded",
    message: `This try could not be ${what}: ${causeOf(cause)}.`,
    remedy: "Mend the cause, then clear the task.",
    retryable: true,
  };
  const ended = {
    task: version?.graph.tasks.get(row.task_id),
    triesUsed: row.try_number - row.tries_before,
    isPoke: false,
    resumesTry: false,
    skipsRetryDelay: run.test_owner !== null,
    durationMs: 0,
  };
  const transition = transitionFor({ kind: "failed", error }, ended, 0);
  const isHeld = await isolate(
    tx,
    async () => {
      const fields = fieldsAfter(transition, tx.now);
      if ((await settleIfHeld(tx.db, [{ lease, fields }])).length > 0) return true;
      await releaseIfHeld(tx.db, lease);
      return false;
    },
    () => recordFault(tx, { ...row, kind: "record" }, cause),
  );
  if (isHeld === undefined) return false;

  const key = tryKeyOf(row);
  const fields = { state: "failed", ended_at: tx.now, error: JSON.stringify(error) } as const;
  const times = { ready_at: row.ready_at, queued_at: row.queued_at };
  const begun = { ...key, ...fields, ...times, version: run.version, host: "", started_at: tx.now };
  if (what === "started") await ifPossible(() => insertTries(tx.db, [begun]));
  await ifPossible(() => updateTry(tx.db, key, fields));
  emitTryEnd(tx, run, row, "failed", error.code);
  if (what === "started") await ifPossible(() => noteTry(tx, run, key, "START"));
  await ifPossible(() => noteTry(tx, run, key, "FAIL", { error }));
  await storeLogs(tx, [
    { key, lines: log },
    { key, lines: timed(tx, transition.log) },
  ]);
  tx.announce("work");
  if (!isHeld) return true;
  const { callback, to: state } = transition;
  if (callback) await ifPossible(() => callBackAfterTry(tx, run, row, callback, error));
  const { task_id: taskId, map_index: mapIndex, try_number: tryNumber } = key;
  tx.emit({
    kind: "task",
    dagId: run.dag_id,
    runId: run.run_id,
    taskId,
    mapIndex,
    tryNumber,
    state,
    error,
  });
  await followUp(tx, run, [taskId], { changedItems: new Map([[taskId, [mapIndex]]]) });
  return true;
}

function timed({ now }: Tx, lines: Transition["log"]): LogLine[] {
  return lines.map(([level, text]) => [now, level, text]);
}
