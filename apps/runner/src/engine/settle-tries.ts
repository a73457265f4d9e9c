// Stores how tries ended. What every try writes takes two statements for them all.
import { type Transition, transitionFor, withinGroupLimit } from "@millrace/core/engine";
import { NoResultError } from "kysely";
import type { Report } from "../execution/attempt.ts";
import { callBackAfterTry } from "../runs/alerts.ts";
import { updateOutlets } from "../runs/asset-updates.ts";
import { addItems } from "../runs/change-items.ts";
import { emitTryEnd } from "../runs/endings.ts";
import { readIntervention, whyStopped } from "../runs/interventions.ts";
import { noteTry } from "../runs/milestones.ts";
import { skipChosen } from "../runs/skip-chosen.ts";
import { beginWait } from "../runs/waits.ts";
import { findInstance, type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import { releaseIfHeld, settleIfHeld, type Settlement } from "../store/queries/leases.ts";
import { recordLineage } from "../store/queries/record-lineage.ts";
import type { RunReader } from "../store/queries/runs.ts";
import { type ReportedTry, updateTries } from "../store/queries/tries.ts";
import type { Version } from "../store/queries/versions.ts";
import type { RunRow } from "../store/schema/tables.ts";
import { allOf } from "../store/side-by-side.ts";
import type { Tx } from "../store/store.ts";

/** A report that was stored. */
export interface Settled {
  readonly report: Report;
  /** These lines close the attempt's log. */
  readonly log: Transition["log"];
  /** This is the state that the attempt gave its task, if any. */
  readonly to?: Transition["to"];
  readonly skipped?: readonly string[];
}

interface TryEnd extends Settlement {
  readonly report: Report;
  readonly version: Version;
  readonly transition: Transition;
}

type TryOutcome = Pick<Transition, "tryState" | "error">;

/** It gives nothing for a late report. */
export async function settleTries(
  tx: Tx,
  reports: readonly Report[],
  runOf: RunReader,
  random: () => number,
): Promise<Settled[]> {
  const ends: TryEnd[] = [];
  for (const report of reports) {
    const version = await tx.version(report.attempt.version).catch(unlessCleaned);
    if (version) ends.push(decideEnd(report, version, tx.now, random()));
  }
  if (!ends[0]) return [];

  const [held] = await allOf([
    settleIfHeld(tx.db, ends),
    // The run of a late report may be gone. Nothing then asks for it again.
    runOf(ends[0].report.attempt.key.run).catch(() => {}),
  ]);
  await updateTries(
    tx.db,
    held.map(({ report, transition }) => tryAfter(report, transition, tx.now)),
  );
  // What follows may concern the other reports of this step, so they go one by one.
  const settled: Settled[] = [];
  for (const end of ends) {
    const { key } = end.report.attempt;
    if (held.includes(end)) settled.push(await actOnEnd(tx, await runOf(key.run), end));
    else if (await releaseIfHeld(tx.db, end.lease))
      settled.push(await settleStoppedTry(tx, await runOf(key.run), end));
  }
  return settled;
}

/** A report can be so late that its run and its version were cleaned away. */
function unlessCleaned(error: unknown): undefined {
  if (!(error instanceof NoResultError)) throw error;
}

function decideEnd(report: Report, version: Version, now: number, random: number): TryEnd {
  const { attempt, outcome } = report;
  const task = version.graph.tasks.get(attempt.key.task_id);
  const transition = transitionFor(
    withinGroupLimit(version.graph, attempt.key.task_id, outcome),
    {
      task,
      triesUsed: attempt.triesUsed,
      isPoke: task?.kind === "sensor" && attempt.request.work.kind === "try",
      resumesTry: attempt.resumesTry,
      skipsRetryDelay: attempt.isTest,
      durationMs: durationOf(report, now),
    },
    random,
  );
  return {
    report,
    version,
    transition,
    lease: attempt.lease,
    fields: fieldsAfter(transition, now),
  };
}

function durationOf({ attempt }: Report, now: number): number {
  return Math.max(0, now - attempt.startedAt);
}

export function fieldsAfter(transition: Transition, now: number): Settlement["fields"] {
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

function tryAfter(
  { attempt, outcome, rendered, maskedResult, pid }: Report,
  { tryState, error }: TryOutcome,
  now: number,
): ReportedTry {
  const { run, task_id, map_index, try_number } = attempt.key;
  return {
    run,
    task_id,
    map_index,
    try_number,
    version: attempt.version,
    started_at: attempt.startedAt,
    state: tryState,
    ended_at: tryState === "running" ? null : now,
    pid: pid ?? null,
    error: error ? JSON.stringify(error) : null,
    rendered: rendered === undefined ? null : JSON.stringify(rendered),
    masked_result: maskedResult === undefined ? null : JSON.stringify(maskedResult),
    tables:
      outcome.kind === "success" && outcome.tables?.length ? JSON.stringify(outcome.tables) : null,
  };
}

async function actOnEnd(
  tx: Tx,
  run: RunRow,
  { report, version, transition }: TryEnd,
): Promise<Settled> {
  const { attempt, outcome } = report;
  const { key, request } = attempt;
  const { to, log, error, items, callback, chosen } = transition;
  await tellOfTry(tx, run, report, transition);
  if (outcome.kind === "wait") await beginWait(tx, key, outcome, report.awaitedRun);
  if (items)
    await addItems(
      tx,
      (await findInstance(tx.db, key.run, key.task_id)) as InstanceRow,
      items,
      version.graph.tasks.get(key.task_id)?.kind === "group",
    );
  // An item updates only the assets that it reports. The outlets wait for the whole map.
  const isReported = version.manifest.behaviours.assetUpdates === "reported";
  if (outcome.kind === "success" && (isReported || key.map_index === WHOLE_TASK))
    await updateOutlets(tx, run, version, key.task_id, outcome.assetUpdates);
  if (callback) {
    const ended = { ...key, clear_count: request.clearCount };
    await callBackAfterTry(tx, { ...run, version: attempt.version }, ended, callback, error);
  }
  tx.emit({
    kind: "task",
    dagId: request.run.dagId,
    runId: request.run.runId,
    taskId: key.task_id,
    mapIndex: key.map_index,
    state: to,
    tryNumber: key.try_number,
    durationMs: durationOf(report, tx.now),
    error,
    detail: error ? undefined : log[0]?.[1],
    skipReason: outcome.kind === "skipped" ? outcome.reason : undefined,
    tables: outcome.kind === "success" ? outcome.tables : undefined,
  });
  const skipped = chosen ? await skipChosen(tx, run, version, key.task_id, chosen) : undefined;
  return { report, log, to, skipped };
}

/** The task was cleared, marked or cancelled while it ran, and keeps the state it was given. */
async function settleStoppedTry(
  tx: Tx,
  run: RunRow,
  { report, transition: { tryState } }: TryEnd,
): Promise<Settled> {
  const message = whyStopped(await readIntervention(tx.db, report.attempt.key));
  const thrown = report.outcome.kind === "failed" ? report.outcome.error : undefined;
  // The runner that stopped the try did not know why.
  const error = thrown?.code === "task/stopped" ? { ...thrown, message } : thrown;
  const stopped = { tryState: tryState === "running" ? "failed" : tryState, error } as const;
  await updateTries(tx.db, [tryAfter(report, stopped, tx.now)]);
  await tellOfTry(tx, run, report, stopped);
  tx.announce("work");
  return { report, log: [["warn", message]] };
}

const MILESTONES = {
  running: "RUNNING",
  success: "COMPLETE",
  skipped: "COMPLETE",
  failed: "FAIL",
} as const;

/** Passes the try's end on to the lineage, the traces and OpenLineage. */
async function tellOfTry(
  tx: Tx,
  run: RunRow,
  { attempt, lineage }: Report,
  { tryState, error }: TryOutcome,
): Promise<void> {
  if (lineage) {
    const { dag_id, run_id } = run;
    const ended = { ...attempt.key, dag_id, run_id, version: attempt.version, ended_at: tx.now };
    await recordLineage(tx.db, { ...ended, has_failed: tryState === "failed" ? 1 : 0 }, lineage);
  }
  const row = { started_at: attempt.startedAt, ...attempt.key, ...attempt.times };
  if (tryState !== "running") emitTryEnd(tx, run, row, tryState, error?.code);
  // A sensor's later pokes only read the same again.
  const hasNews = lineage && (!attempt.resumesTry || lineage.writes.length > 0);
  const type = error?.code === "task/stopped" ? "ABORT" : MILESTONES[tryState];
  if (type !== "RUNNING" || hasNews) await noteTry(tx, run, attempt.key, type, { error, lineage });
}
