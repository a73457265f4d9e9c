import type { RunState } from "@millrace/core/engine";
import type { Insertable } from "kysely";
import type { Claim } from "../scheduling/backfill-plan.ts";
import type { Db, Row, RunRow, Tables } from "./tables.ts";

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

/** In order: those that start within the span, and the one before, which may reach into it. */
export async function listClaims(
  db: Db,
  dagId: string,
  from: number,
  to: number,
): Promise<Claim[]> {
  const claims = db
    .selectFrom("interval_claim as claim")
    .leftJoin("run", "run.id", "claim.run")
    .select((eb) => [
      "claim.interval_start as start",
      "claim.interval_end as end",
      "claim.run",
      eb.fn.coalesce("run.state", "claim.cleaned_state").$notNull().as("state"),
    ])
    .where("claim.dag_id", "=", dagId);
  return [
    ...(await claims
      .where("claim.interval_start", "<", from)
      .orderBy("claim.interval_start", "desc")
      .limit(1)
      .execute()),
    ...(await claims
      .where("claim.interval_start", ">=", from)
      .where("claim.interval_start", "<=", to)
      .orderBy("claim.interval_start")
      .execute()),
  ];
}

export async function dropClaim(db: Db, dagId: string, start: number): Promise<void> {
  await db
    .deleteFrom("interval_claim")
    .where("dag_id", "=", dagId)
    .where("interval_start", "=", start)
    .execute();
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

/** Whether a cancel freed the run's interval, which another run may have taken since. */
export async function isWithdrawn(db: Db, run: RunRow): Promise<boolean> {
  if (run.type !== "backfill" || run.started_at !== null) return false;
  const claim = db.selectFrom("interval_claim").select("run").where("run", "=", run.id);
  return (await claim.executeTakeFirst()) === undefined;
}

export function backfillState(
  { cancelled_at }: BackfillRow,
  counts: RunCounts,
): "running" | "cancelled" | "success" | "failed" {
  if (cancelled_at !== null) return "cancelled";
  if (counts.queued + counts.running > 0) return "running";
  return counts.failed > 0 ? "failed" : "success";
}
