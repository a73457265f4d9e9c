import { conflict } from "@millrace/core/engine";
import { z } from "zod";
import {
  type BackfillSpan,
  cancelBackfill,
  createBackfill,
  previewBackfill,
} from "../../actions/backfills.ts";
import { isoTime } from "../../iso-time.ts";
import { requireDag } from "../../runs/lookup.ts";
import {
  type BackfillRow,
  backfillState,
  countBackfillRuns,
  listBackfills,
} from "../../store/queries/backfills.ts";
import { pageOf } from "../../store/queries/paging.ts";
import type { Db } from "../../store/schema/tables.ts";
import type { Reader, Store } from "../../store/store.ts";
import { endpoint } from "../endpoint.ts";
import {
  conf,
  date,
  id,
  listOf,
  MAX_INT,
  maybeNumber,
  paging,
  runState,
  showList,
  time,
  whole,
} from "../fields.ts";
import { parsePart } from "../problems.ts";
import { dateIn } from "../targets.ts";

const reprocess = z.enum(["none", "failed", "completed"]);

const request = z.strictObject({
  dag_id: id,
  from_date: date,
  to_date: date,
  reprocess_behavior: reprocess.default("none"),
  max_active_runs: z.int().min(1).max(MAX_INT).optional(),
  run_backwards: z.boolean().default(false),
  dag_run_conf: conf.optional(),
});

const backfillShape = z.object({
  id: z.number(),
  dag_id: z.string(),
  from_date: time,
  to_date: time,
  reprocess_behavior: reprocess,
  max_active_runs: maybeNumber,
  created_at: time,
  state: z.enum(["running", "cancelled", "success", "failed"]),
  runs: z.record(runState, z.number()),
});

async function showBackfill(db: Db, row: BackfillRow): Promise<z.output<typeof backfillShape>> {
  const runs = await countBackfillRuns(db, row.id);
  return {
    id: row.id,
    dag_id: row.dag_id,
    from_date: isoTime(row.from_date),
    to_date: isoTime(row.to_date),
    reprocess_behavior: row.reprocess,
    max_active_runs: row.max_active_runs,
    created_at: isoTime(row.created_at),
    state: backfillState(row, runs),
    runs,
  };
}

async function spanOf(reader: Reader, body: z.output<typeof request>): Promise<BackfillSpan> {
  return {
    from: await dateIn(reader, body.dag_id, body.from_date, "from_date"),
    to: await dateIn(reader, body.dag_id, body.to_date, "to_date"),
    reprocess: body.reprocess_behavior,
  };
}

async function plannedRuns(store: Store, body: z.output<typeof request>) {
  const dag = await requireDag(store.db, body.dag_id);
  const steps = await previewBackfill(store, dag, await spanOf(store, body), await store.now());
  return steps.flatMap(({ start, action }) =>
    action === "keep" ? [] : { logical_date: isoTime(start), action },
  );
}

function nothingToRun(): Error {
  return conflict(
    "backfill/exists",
    "No interval in that span is left to run.",
    "Widen the span, or set reprocess_behavior to repeat runs.",
  );
}

export const backfillEndpoints = [
  endpoint(
    "GET /api/v2/backfills",
    {
      summary: "List the backfills, newest first",
      role: "viewer",
      query: z.object({ ...paging, dag_id: id.optional() }),
      reply: listOf("backfills", backfillShape),
    },
    async ({ store: { db }, query }) =>
      showList("backfills", pageOf(await listBackfills(db, query.dag_id), query), (row) =>
        showBackfill(db, row),
      ),
  ),

  endpoint(
    "POST /api/v2/backfills/dry_run",
    {
      summary: "List the intervals that a backfill would run",
      role: "operator",
      body: request,
      reply: listOf(
        "backfills",
        z.object({ logical_date: time, action: z.enum(["create", "rerun"]) }),
      ),
    },
    async ({ store, body }) => {
      const backfills = await plannedRuns(store, body);
      return { backfills, total_entries: backfills.length };
    },
  ),

  endpoint(
    "POST /api/v2/backfills",
    {
      summary: "Run the past intervals that start within a span, both ends included",
      role: "operator",
      body: request,
      reply: backfillShape,
    },
    async ({ runner, store, body, caller, audited }) => {
      // Asked first, so that the audit log gets no entry for a backfill that never was.
      if ((await plannedRuns(store, body)).length === 0) throw nothingToRun();
      const detail = `${body.from_date} to ${body.to_date}`;
      const change = { action: "backfill create", target: body.dag_id, detail };
      const { backfill } = await createBackfill(audited(change), runner.validateParams, {
        ...(await spanOf(store, body)),
        dagId: body.dag_id,
        maxActiveRuns: body.max_active_runs,
        runBackwards: body.run_backwards,
        conf: body.dag_run_conf,
        triggeredBy: caller.username,
      });
      if (!backfill) throw nothingToRun();
      return showBackfill(store.db, backfill);
    },
  ),

  endpoint(
    "PUT /api/v2/backfills/{id}/cancel",
    { summary: "Cancel a backfill's queued runs", role: "operator", reply: backfillShape },
    async ({ params, audited }) => {
      const key = parsePart(["path", "id"], whole(1), params.id);
      return audited({ action: "backfill cancel", target: params.id }).write(async (tx) =>
        showBackfill(tx.db, await cancelBackfill(tx, key)),
      );
    },
  ),
];
