import { conflict } from "@millrace/core/engine";
import type { Runner } from "../runner.ts";
import { clearTasks } from "../runs/clear-tasks.ts";
import { serialiseConf } from "../conf.ts";
import { requireLoadedDag } from "../runs/lookup.ts";
import { paramsFor } from "../runs/manual-run.ts";
import { endRunByHand } from "../runs/mark.ts";
import { previewBackfill } from "../runs/preview-backfill.ts";
import { queueRun } from "../runs/start-run.ts";
import type { PlannedInterval } from "../scheduling/backfill-plan.ts";
import {
  backfillState,
  cancelUnstartedRuns,
  countBackfillRuns,
  insertBackfill,
} from "../store/queries/backfills.ts";
import { dropClaim } from "../store/queries/claims.ts";
import { markDagDue } from "../store/queries/dags.ts";
import { updateRunInstances } from "../store/queries/instances.ts";
import { updateRun } from "../store/queries/runs.ts";
import { Lane } from "../store/schema/tables.ts";
import {
  backfillFields,
  type BackfillSelection,
  backfillSpanOf,
  type BackfillView,
  requireBackfill,
} from "../views/backfills.ts";
import { type Actor, audited } from "./audited.ts";

export interface BackfillRequest extends BackfillSelection {
  /** Can only lower the DAG's own limit. */
  readonly maxActiveRuns?: number;
  readonly runBackwards?: boolean;
  /** For the runs that it creates and those that it repeats. */
  readonly conf?: unknown;
}

/** Queues the runs, all or none. There is no backfill when nothing is to be done. */
export async function createBackfill(
  runner: Runner,
  actor: Actor,
  request: BackfillRequest,
): Promise<{ backfill: BackfillView | null; plan: PlannedInterval[] }> {
  const { store, validateParams } = runner;
  const { dagId, reprocess, runBackwards = false } = request;
  const conf = serialiseConf(request.conf ?? {});
  // Only to refuse a bad conf now. Each run fixes its own params.
  await paramsFor(
    await store.version((await requireLoadedDag(store.db, dagId)).version),
    conf,
    validateParams,
  );

  return audited(runner, actor, async (tx, audit) => {
    const dag = await requireLoadedDag(tx.db, dagId);
    const span = await backfillSpanOf(tx, dag, request);
    const plan = await previewBackfill(tx, dag, span, tx.now);
    const work = plan.filter(({ action }) => action !== "keep");
    if (work.length === 0) return { backfill: null, plan };

    const backfill = await insertBackfill(tx.db, {
      dag_id: dagId,
      from_date: span.from,
      to_date: span.to,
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
        triggered_by: actor.username,
      });
    }
    await markDagDue(tx.db, dagId);
    tx.announce("work");
    audit({
      action: "backfill create",
      target: dagId,
      detail: `${request.from.text} to ${request.to.text}`,
    });
    return { backfill: await backfillFields(tx.db, backfill), plan };
  });
}

/** Its queued runs fail, and the intervals that never ran are gaps again. Runs under way go on to their end. */
export function cancelBackfill(runner: Runner, actor: Actor, id: number): Promise<BackfillView> {
  return audited(runner, actor, async (tx, audit) => {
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
    audit({ action: "backfill cancel", target: String(id) });
    return backfillFields(tx.db, await requireBackfill(tx.db, id));
  });
}
