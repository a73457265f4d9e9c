import { refusal } from "@millrace/core";
import { conflict, type Interval, intervalsBetween, notFound } from "@millrace/core/engine";
import { clearTasks } from "../runs/clear-tasks.ts";
import { serialiseConf } from "../conf.ts";
import { requireLoadedDag } from "../runs/lookup.ts";
import { paramsFor, type ValidateParams } from "../runs/manual-run.ts";
import { endRunByHand } from "../runs/mark.ts";
import { queueRun } from "../runs/start-run.ts";
import { planBackfill, type PlannedInterval, type Reprocess } from "../scheduling/backfill-plan.ts";
import {
  type BackfillRow,
  backfillState,
  cancelUnstartedRuns,
  countBackfillRuns,
  findBackfill,
  insertBackfill,
} from "../store/queries/backfills.ts";
import { dropClaim, listClaims } from "../store/queries/claims.ts";
import { cursorOf, markDagDue } from "../store/queries/dags.ts";
import { updateRunInstances } from "../store/queries/instances.ts";
import { updateRun } from "../store/queries/runs.ts";
import { type DagRow, type Db, Lane } from "../store/schema/tables.ts";
import type { Reader, Store, Tx } from "../store/store.ts";

const MAX_BACKFILL_RUNS = 20_000;

export interface BackfillSpan {
  /** The intervals that start from one to the other, both included, and have ended. */
  readonly from: number;
  readonly to: number;
  readonly reprocess: Reprocess;
}

export interface BackfillRequest extends BackfillSpan {
  readonly dagId: string;
  /** Can only lower the DAG's own limit. */
  readonly maxActiveRuns?: number;
  readonly runBackwards?: boolean;
  /** For the runs that it creates and those that it repeats. */
  readonly conf?: unknown;
  readonly triggeredBy: string;
}

/** What a backfill would do. With `reprocess: "none"`, the steps that create are the DAG's gaps. */
export async function previewBackfill(
  reader: Reader,
  dag: DagRow,
  { from, to, reprocess }: BackfillSpan,
  now: number,
): Promise<PlannedInterval[]> {
  const { timetable } = (await reader.version(dag.version)).manifest;
  if (timetable.schedule.kind === "none" || timetable.schedule.kind === "assets") {
    throw refusal(
      "backfill/no-schedule",
      `DAG "${dag.dag_id}" has no time schedule, so it has no intervals to fill.`,
      `Start a run with: millrace dags trigger ${dag.dag_id} -l DATE`,
    );
  }
  if (from > to)
    throw refusal(
      "backfill/invalid-span",
      "The backfill's first date lies after its last.",
      "Swap them. To go from new to old, run it backwards.",
    );

  const wanted: Interval[] = [];
  for (const interval of intervalsBetween(timetable, from, to, cursorOf(dag))) {
    if (interval.end > now) break;
    if (wanted.push(interval) > MAX_BACKFILL_RUNS) {
      throw refusal(
        "backfill/too-long",
        `The span holds more intervals than the limit of ${MAX_BACKFILL_RUNS} for one backfill.`,
        "Split it into several backfills.",
      );
    }
  }
  const [first, last] = [wanted[0], wanted.at(-1)];
  return first && last
    ? planBackfill(
        wanted,
        await listClaims(reader.db, dag.dag_id, first.start, last.end),
        reprocess,
      )
    : [];
}

/** Queues the runs, all or none. There is no backfill when nothing is to be done. */
export async function createBackfill(
  store: Store,
  validateParams: ValidateParams,
  request: BackfillRequest,
): Promise<{ backfill: BackfillRow | null; steps: PlannedInterval[] }> {
  const { dagId, from, to, reprocess, runBackwards = false } = request;
  const conf = serialiseConf(request.conf ?? {});
  // Only to refuse a bad conf now. Each run fixes its own params.
  await paramsFor(
    await store.version((await requireLoadedDag(store.db, dagId)).version),
    conf,
    validateParams,
  );

  return store.write(async (tx) => {
    const dag = await requireLoadedDag(tx.db, dagId);
    const steps = await previewBackfill(tx, dag, request, tx.now);
    const work = steps.filter(({ action }) => action !== "keep");
    if (work.length === 0) return { backfill: null, steps };

    const backfill = await insertBackfill(tx.db, {
      dag_id: dagId,
      from_date: from,
      to_date: to,
      reprocess,
      max_active_runs: request.maxActiveRuns ?? null,
      run_backwards: runBackwards ? 1 : 0,
      created_at: tx.now,
    });
    for (const step of work) {
      if (step.action === "rerun" && step.run !== null) {
        await clearTasks(tx, step.run, {});
        await updateRun(tx.db, step.run, {
          backfill: backfill.id,
          ...(request.conf === undefined ? {} : { conf, params: null }),
        });
        await updateRunInstances(tx.db, step.run, { lane: Lane.backfill });
        continue;
      }
      if (step.action === "rerun") await dropClaim(tx.db, dagId, step.start);
      await queueRun(tx, dag, {
        type: "backfill",
        interval: step,
        conf,
        backfill: backfill.id,
        triggered_by: request.triggeredBy,
      });
    }
    await markDagDue(tx.db, dagId);
    tx.announce("work");
    return { backfill, steps };
  });
}

async function requireBackfill(db: Db, id: number): Promise<BackfillRow> {
  const backfill = await findBackfill(db, id);
  if (backfill) return backfill;
  throw notFound(
    "backfill/unknown",
    `There is no backfill ${id}.`,
    "List them with: millrace backfill list",
  );
}

/** Its queued runs fail, and the intervals that never ran are gaps again. Runs under way go on to their end. */
export async function cancelBackfill(tx: Tx, id: number): Promise<BackfillRow> {
  const backfill = await requireBackfill(tx.db, id);
  const state = backfillState(backfill, await countBackfillRuns(tx.db, id));
  if (state === "success" || state === "failed")
    throw conflict(
      "backfill/ended",
      `Backfill ${id} has ended already, as ${state}.`,
      "There is nothing to cancel.",
    );
  for (const run of await cancelUnstartedRuns(tx.db, id, backfill.cancelled_at ?? tx.now))
    await endRunByHand(tx, run, "failed");
  tx.announce("progress");
  return requireBackfill(tx.db, id);
}
