import type { RunState } from "@millrace/core/engine";
import { type Insertable, sql } from "kysely";
import type { Db, Row, RunRow, Tables } from "../schema/tables.ts";

export type BackfillRow = Row<"backfill">;
type RunCounts = Record<RunState, number>;

export function insertBackfill(db: Db, row: Insertable<Tables["backfill"]>): Promise<BackfillRow> {
  return db.insertInto("backfill").values(row).returningAll().executeTakeFirstOrThrow();
}

export function findBackfill(db: Db, id: number): Promise<BackfillRow | undefined> {
  return db.selectFrom("backfill").selectAll().where("id", "=", id).executeTakeFirst();
}

/** Lists the backfills of one DAG or of all, newest first. */
export function listBackfills(db: Db, dagId?: string): Promise<BackfillRow[]> {
  const all = db.selectFrom("backfill").selectAll().orderBy("id", "desc");
  return (dagId === undefined ? all : all.where("dag_id", "=", dagId)).execute();
}

/** Intervals that are yet to be fed in count as queued. */
export async function countBackfillRuns(db: Db, id: number): Promise<RunCounts> {
  // A single statement counts each interval once, even if a batch commits meanwhile.
  const { rows } = await sql<{ state: RunState; count: number }>`
    select state, count(*) as count from run where backfill = ${id} group by state
    union all select 'queued', total - done from bulk_change where backfill = ${id} and kind = 'backfill'`.execute(
    db,
  );
  const counts = { queued: 0, running: 0, success: 0, failed: 0 };
  for (const { state, count } of rows) counts[state] += count;
  return counts;
}

export async function newestBackfillId(db: Db, dagId: string): Promise<number | null> {
  const { id } = await db
    .selectFrom("backfill")
    .select((eb) => eb.fn.max("id").as("id"))
    .where("dag_id", "=", dagId)
    .executeTakeFirstOrThrow();
  return id;
}

/** Drops what is yet to be fed in, and gives the keys of the runs that are queued. */
export async function markCancelled(db: Db, id: number, now: number): Promise<number[]> {
  await db.updateTable("backfill").set({ cancelled_at: now }).where("id", "=", id).execute();
  await db.deleteFrom("bulk_change").where("backfill", "=", id).execute();
  const queued = await db
    .selectFrom("run")
    .select("id")
    .where("backfill", "=", id)
    .where("state", "=", "queued")
    .execute();
  return queued.map((run) => run.id);
}

/** Fails the runs that never started, and frees their intervals. Returns the queued reruns. */
export async function cancelUnstartedRuns(
  db: Db,
  runKeys: readonly number[],
  now: number,
): Promise<RunRow[]> {
  const queued = db.selectFrom("run").where("id", "in", runKeys).where("state", "=", "queued");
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
