// What each kind of bulk change does to one batch of its runs. Time may have passed since it was
// asked for, so each item is judged again.
import { MillraceError } from "@millrace/core";
import { planBackfill, type PlannedInterval, type Reprocess } from "../scheduling/backfill-plan.ts";
import { cancelUnstartedRuns } from "../store/queries/backfills.ts";
import type { BulkChangeRow } from "../store/queries/bulk-changes.ts";
import { dropClaim, listClaims } from "../store/queries/claims.ts";
import { updateRunInstances } from "../store/queries/instances.ts";
import { getRun, updateRun } from "../store/queries/runs.ts";
import { type DagRow, Lane, type RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { type ClearedTask, type ClearRequest, clearTasks } from "./clear-tasks.ts";
import { requireDag } from "./lookup.ts";
import { endRunByHand } from "./mark.ts";
import { queueRun } from "./start-run.ts";

/** A request that reaches many runs, as it is stored. */
export type BulkWork =
  | {
      readonly kind: "backfill";
      readonly items: readonly (readonly [start: number, end: number, isRerun: boolean])[];
      readonly reprocess: Reprocess;
      /** If no conf is given, a run that is repeated keeps its own. */
      readonly conf?: string;
      readonly triggeredBy: string;
    }
  | {
      readonly kind: "clear";
      readonly items: readonly (readonly [runKey: number, request: number])[];
      readonly requests: readonly ClearRequest[];
    }
  | { readonly kind: "cancel"; readonly items: readonly number[] };

export interface BatchResult {
  /** The batch applied this many items, and always at least one. */
  readonly count: number;
  readonly cleared: readonly (readonly [RunRow, ClearedTask[]])[];
}

const MAX_BATCH_ITEMS = 200;

/** Applies the items from `change.done` on, until `isOutOfTime` or the batch is full. */
export async function applyBatch(
  tx: Tx,
  change: BulkChangeRow,
  work: BulkWork,
  isOutOfTime: () => boolean,
): Promise<BatchResult> {
  const cleared: [RunRow, ClearedTask[]][] = [];
  const next = <Item>(items: readonly Item[]): Item[] =>
    items.slice(change.done, change.done + MAX_BATCH_ITEMS);
  async function through<Item>(
    items: readonly Item[],
    apply: (item: Item) => Promise<void>,
  ): Promise<BatchResult> {
    let count = 0;
    for (const item of items) {
      await apply(item);
      count++;
      if (isOutOfTime()) break;
    }
    return { count, cleared };
  }

  switch (work.kind) {
    case "backfill": {
      const items = next(work.items);
      const dag = await requireDag(tx.db, change.dag_id);
      const bounds = items.flatMap(([start, end]) => [start, end]);
      const claims = await listClaims(tx.db, dag.dag_id, Math.min(...bounds), Math.max(...bounds));
      return through(items, async ([start, end, isRerun]) => {
        for (const planned of planBackfill(
          [{ start, end }],
          claims,
          isRerun ? work.reprocess : "none",
        ))
          await backfillInterval(tx, dag, change.backfill as number, work, planned);
      });
    }
    case "clear":
      return through(next(work.items), async ([runKey, request]) => {
        try {
          const run = await getRun(tx.db, runKey);
          cleared.push([run, await clearTasks(tx, runKey, work.requests[request] as ClearRequest)]);
        } catch (error) {
          // A refusal in the first batch undoes the change. Later it means the run or task is gone.
          if (change.done === 0 || !MillraceError.is(error) || error.httpStatus !== 404)
            throw error;
        }
      });
    case "cancel": {
      const runKeys = next(work.items);
      const reruns = await cancelUnstartedRuns(tx.db, runKeys, tx.now);
      return through(runKeys, async (runKey) => {
        const rerun = reruns.find(({ id }) => id === runKey);
        if (rerun) await endRunByHand(tx, rerun, "failed");
      });
    }
  }
}

async function backfillInterval(
  tx: Tx,
  dag: DagRow,
  backfill: number,
  { conf, triggeredBy }: Extract<BulkWork, { kind: "backfill" }>,
  planned: PlannedInterval,
): Promise<void> {
  if (planned.action === "keep") return;
  if (planned.action === "rerun" && planned.run !== null) {
    await clearTasks(tx, planned.run, {});
    await updateRun(tx.db, planned.run, {
      backfill,
      ...(conf === undefined ? {} : { conf, params: null }),
    });
    return updateRunInstances(tx.db, planned.run, { lane: Lane.backfill });
  }
  if (planned.action === "rerun") await dropClaim(tx.db, dag.dag_id, planned.start);
  await queueRun(tx, dag, {
    type: "backfill",
    interval: planned,
    conf: conf ?? "{}",
    backfill,
    triggered_by: triggeredBy,
  });
}
