import type { RunState } from "@millrace/core/engine";
import type { Insertable } from "kysely";
import type { Db, Row, RunRow, Tables } from "../schema/tables.ts";

export type BackfillRow = Row<"backfill">;
export type RunCounts = Record<RunState, number>;

export function insertBackfill(db: Db, row: Insertable<Tables["backfill"]>): Promise<BackfillRow> {
  return db.insertInto("backfill").values(row).returningAll().executeTakeFirstOrThrow();
}

export function findBackfill(db: Db, id: number): Promise<BackfillRow | undefined> {
  return db.selectFrom("backfill").selectAll().where("id", "=", id).executeTakeFirst();
}

/** Newest first. */
export function listBackfills(db: Db, dagId?: string): Promise<BackfillRow[]> {
  const all = db.selectFrom("backfill").selectAll().orderBy("id", "desc");
  return (dagId === undefined ? all : all.where("dag_id", "=", dagId)).execute();
}

export async function countBackfillRuns(db: Db, id: number): Promise<RunCounts> {
  const rows = await db
    .selectFrom("run")
    .select((eb) => ["state", eb.fn.countAll<number>().as("count")])
    .where("backfill", "=", id)
    .groupBy("state")
    .execute();
  return {
    queued: 0,
    running: 0,
    success: 0,
    failed: 0,
    ...Object.fromEntries(rows.map(({ state, count }) => [state, count])),
  };
}

/** Fails the runs that never started, and frees their intervals. Gives the queued ones that had run before. */
export async function cancelUnstartedRuns(db: Db, id: number, now: number): Promise<RunRow[]> {
  await db.updateTable("backfill").set({ cancelled_at: now }).where("id", "=", id).execute();
  const queued = db.selectFrom("run").where("backfill", "=", id).where("state", "=", "queued");
  const unstarted = queued.select("id").where("started_at", "is", null);
  await db.deleteFrom("interval_claim").where("run", "in", unstarted).execute();
  await db
    .updateTable("run")
    .set({ state: "failed", ended_at: now, note: "Its backfill was cancelled before it started." })
    .where("id", "in", unstarted)
    .execute();
  return queued.selectAll().execute();
}

export function backfillState(
  { cancelled_at }: BackfillRow,
  counts: RunCounts,
): "running" | "cancelled" | "success" | "failed" {
  if (cancelled_at !== null) return "cancelled";
  if (counts.queued + counts.running > 0) return "running";
  return counts.failed > 0 ? "failed" : "success";
}
