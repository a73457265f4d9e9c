// What each kind of bulk change does to one batch of its runs. Time may have passed since it was
// asked for, so each item is judged again.
import { MillraceError } from "@millrace/core";
import { planBackfill, type PlannedInterval, type Reprocess } from "../scheduling/backfill-plan.ts";
import { cancelEntries, insertBackfillRun } from "../store/queries/backfill-runs.ts";
import type { BulkChangeRow } from "../store/queries/bulk-changes.ts";
import { dropClaim, listClaims } from "../store/queries/claims.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import type { ClearRequest } from "./clear-plan.ts";
import { clearTasks } from "./clear-tasks.ts";
import { requireDag } from "./lookup.ts";
import { queueRun } from "./start-run.ts";

/** A request that reaches many runs, as it is stored. */
export type BulkWork =
  | {
      readonly kind: "backfill";
      readonly items: readonly (readonly [start: number, end: number, isRerun: boolean])[];
      readonly reprocess: Reprocess;
      readonly conf?: string;
      readonly triggeredBy: string;
    }
  | {
      readonly kind: "clear";
      readonly items: readonly (readonly [runKey: number, request: number])[];
      readonly requests: readonly ClearRequest[];
    }
  | { readonly kind: "cancel"; readonly items: readonly number[] };

const MAX_BATCH_ITEMS = 200;

/** Applies the items from `change.done` on, until `isOutOfTime` or the batch is full, and counts them. */
export async function applyBatch(
  tx: Tx,
  change: BulkChangeRow,
  work: BulkWork,
  isOutOfTime: () => boolean,
): Promise<number> {
  const next = <Item>(items: readonly Item[]): Item[] =>
    items.slice(change.done, change.done + MAX_BATCH_ITEMS);
  async function through<Item>(
    items: readonly Item[],
    apply: (item: Item) => Promise<void>,
  ): Promise<number> {
    let count = 0;
    for (const item of items) {
      await apply(item);
      count++;
      if (isOutOfTime()) break;
    }
    return count;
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
          await clearTasks(tx, runKey, work.requests[request] as ClearRequest);
        } catch (error) {
          // A refusal in the first batch undoes the change. Later it means the run or task is gone.
          if (change.done === 0 || !MillraceError.is(error) || error.httpStatus !== 404)
            throw error;
        }
      });
    case "cancel": {
      const runKeys = next(work.items);
      await cancelEntries(tx.db, change.backfill as number, runKeys, tx.now);
      return runKeys.length;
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
  const entry = { backfill, interval_start: planned.start, state: "queued" } as const;
  if (planned.action === "rerun" && planned.run !== null)
    return insertBackfillRun(tx.db, { ...entry, run: planned.run, is_repeat: 1 });
  if (planned.action === "rerun") await dropClaim(tx.db, dag.dag_id, planned.start);
  const run = await queueRun(tx, dag, {
    type: "backfill",
    interval: planned,
    conf: conf ?? "{}",
    backfill,
    triggered_by: triggeredBy,
  });
  if (run) await insertBackfillRun(tx.db, { ...entry, run: run.id, is_repeat: 0 });
}
