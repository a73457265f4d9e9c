// Finds and mends the times in the future that a clock leaves when it jumps ahead and comes back.

import type { Interval } from "@millrace/core/engine";
import { sql } from "kysely";
import type { Db, RunRow } from "../schema/tables.ts";

/** A smaller jump back needs no repair, since the clock catches up within this time. */
const TOLERANCE_MS = 60_000;

/** Gives, by DAG, the latest time in the future up to which its schedule, or a retry, has run. */
export async function dagsAheadOfClock(
  db: Db,
  now: number,
  dagId?: string,
): Promise<Map<string, number>> {
  const limit = now + TOLERANCE_MS;
  const dags = db
    .selectFrom("dag")
    .select(["dag_id", "last_end as time"])
    .where("last_end", ">", limit);
  // A task that waits was put to sleep when its try ended, or for a sensor no earlier than it began.
  const sleptAt = sql<number>`coalesce(ended_at, started_at)`;
  const tasks = db
    .selectFrom("task_instance")
    .select(["dag_id", sleptAt.as("time")])
    .where("wake_at", ">", limit)
    .where(sleptAt, ">", limit);
  const rows = [
    ...(await (dagId === undefined ? dags : dags.where("dag_id", "=", dagId)).execute()),
    ...(await (dagId === undefined ? tasks : tasks.where("dag_id", "=", dagId)).execute()),
  ];
  const ahead = new Map<string, number>();
  for (const { dag_id, time } of rows)
    ahead.set(dag_id, Math.max(ahead.get(dag_id) ?? 0, time ?? 0));
  return ahead;
}

/** Selects the scheduled and backfill runs that were made before their time. */
function earlyRuns(db: Db, dagId: string, now: number) {
  return db
    .selectFrom("run")
    .where("dag_id", "=", dagId)
    .where("type", "in", ["scheduled", "backfill"])
    .where((eb) => eb.or([eb("interval_end", ">", now), eb("queued_at", ">", now)]));
}

export function openEarlyRuns(db: Db, dagId: string, now: number): Promise<RunRow[]> {
  return earlyRuns(db, dagId, now)
    .selectAll()
    .where("state", "in", ["queued", "running"])
    .execute();
}

/**
 * Frees the intervals that ran before their time, and keeps their runs as tests, which no sensor
 * takes for the real one. Gives how many runs those are, and the last interval before them.
 */
export async function freeEarlyIntervals(
  db: Db,
  dagId: string,
  now: number,
  note: string,
): Promise<{ runs: number; last: Interval | null }> {
  const early = earlyRuns(db, dagId, now).select("id");
  const freed = await db
    .deleteFrom("interval_claim")
    .where("dag_id", "=", dagId)
    .where((eb) => eb.or([eb("interval_end", ">", now), eb("run", "in", early)]))
    .returning("interval_start")
    .execute();
  const { numUpdatedRows } = await db
    .updateTable("run")
    .set({ type: "test", backfill: null, note: sql`coalesce(note, ${note})` })
    .where("id", "in", early)
    .executeTakeFirst();
  const last = await db
    .selectFrom("interval_claim")
    .select(["interval_start as start", "interval_end as end"])
    .where("dag_id", "=", dagId)
    .where(
      "interval_start",
      "<",
      freed.reduce((first, claim) => Math.min(first, claim.interval_start), now),
    )
    .orderBy("interval_start", "desc")
    .limit(1)
    .executeTakeFirst();
  return { runs: Number(numUpdatedRows), last: last ?? null };
}

/** Brings the DAG's timers back: its runs' places in the history, deadlines, retries and pokes. */
export async function rewindTimers(db: Db, dagId: string, now: number): Promise<void> {
  await db
    .updateTable("run")
    .set({ run_after: now })
    .where("dag_id", "=", dagId)
    .where("run_after", ">", now)
    .execute();
  await db
    .updateTable("run")
    .set({ deadline_at: sql`deadline_at - queued_at + ${now}` })
    .where("dag_id", "=", dagId)
    .where("deadline_at", "is not", null)
    .where("queued_at", ">", now)
    .execute();
  const sleeping = db
    .updateTable("task_instance")
    .where("dag_id", "=", dagId)
    .where("wake_at", ">", now);
  await sleeping
    .set({ wake_at: sql`wake_at - ended_at + ${now}`, ended_at: now })
    .where("ended_at", ">", now)
    .execute();
  // A poke too many does no harm, so every sensor looks again at once.
  await sleeping
    .set({ waiting_since: now, started_at: now })
    .where("started_at", ">", now)
    .where("state", "=", "up_for_reschedule")
    .execute();
  await sleeping.set({ wake_at: now }).where("state", "=", "up_for_reschedule").execute();
}
