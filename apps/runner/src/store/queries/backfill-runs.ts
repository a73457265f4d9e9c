// A backfill's own record of its intervals. An entry that has ended never changes again, whatever
// becomes of its run.
import type { Interval, RunState } from "@millrace/core/engine";
import { type Insertable } from "kysely";
import type { Db, RunRow, Tables } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { setAsideIds } from "./faults.ts";
import { sqlConstant } from "./sql-constant.ts";

export async function insertBackfillRun(
  db: Db,
  row: Insertable<Tables["backfill_run"]>,
): Promise<void> {
  await db
    .insertInto("backfill_run")
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Passes the run's new state on to its backfill, unless that has its outcome already. */
export async function recordInBackfill(
  db: Db,
  { id, backfill }: Pick<RunRow, "id" | "backfill">,
  state: RunState,
): Promise<void> {
  if (backfill === null) return;
  await db
    .updateTable("backfill_run")
    .set({ state })
    .where("run", "=", id)
    .where("backfill", "=", backfill)
    .where("state", "in", ["queued", "running"])
    .execute();
}

/** Selects the entries whose run is left as it is until its turn to be repeated has come. */
export function waitingRepeats(db: Db) {
  return db
    .selectFrom("backfill_run as entry")
    .where("entry.state", "=", sqlConstant("queued"))
    .where("entry.is_repeat", "=", sqlConstant(1));
}

/** Lists the starts of the DAG's intervals that wait to be repeated. */
export async function startsToRepeat(db: Db, dagId: string): Promise<number[]> {
  const rows = await waitingRepeats(db)
    .innerJoin("backfill", "backfill.id", "entry.backfill")
    .select("entry.interval_start")
    .where("backfill.dag_id", "=", dagId)
    .execute();
  return rows.map((row) => row.interval_start);
}

/** Lists the next runs that the backfill repeats. One that someone has cleared must end first. */
export function nextRepeats(
  db: Db,
  backfill: number,
  { backwards, limit }: { backwards: boolean; limit: number },
): Promise<RunRow[]> {
  return waitingRepeats(db)
    .innerJoin("run", "run.id", "entry.run")
    .selectAll("run")
    .where("entry.backfill", "=", backfill)
    .where("run.state", "in", ["success", "failed"])
    .where("run.id", "not in", setAsideIds("run"))
    .orderBy("entry.interval_start", backwards ? "desc" : "asc")
    .limit(sqlConstant(limit))
    .execute();
}

/**
 * Cancels the backfill's entries for these runs, where they have not begun. A run that was to be
 * repeated stays as it is. One that never started is cancelled too, and frees its interval.
 */
export async function cancelEntries(
  db: Db,
  backfill: number,
  runKeys: readonly number[],
  now: number,
): Promise<void> {
  const unstarted = db
    .selectFrom("run")
    .select("id")
    .where("id", "in", runKeys)
    .where("backfill", "=", backfill)
    .where("state", "=", "queued")
    .where("started_at", "is", null);
  await db
    .updateTable("backfill_run")
    .set({ state: "cancelled" })
    .where("backfill", "=", backfill)
    .where("run", "in", runKeys)
    .where("state", "=", "queued")
    .where((eb) => eb.or([eb("is_repeat", "=", 1), eb("run", "in", unstarted)]))
    .execute();
  await db.deleteFrom("interval_claim").where("run", "in", unstarted).execute();
  await db
    .updateTable("run")
    .set({ state: "cancelled", ended_at: now })
    .where("id", "in", unstarted)
    .execute();
}

/** Deletes the DAG's cancelled runs that overlap the interval, and returns their notes. */
export async function deleteCancelledRuns(
  db: Db,
  dagId: string,
  { start, end }: Interval,
): Promise<string[]> {
  const values = { dagId, start, end };
  const { rows } = await cachedQuery(db, "deleteCancelled", values, ({ dagId, start, end }) =>
    db
      .deleteFrom("run")
      .where("dag_id", "=", dagId)
      .where("state", "=", sqlConstant("cancelled"))
      .where("interval_start", "<=", end)
      .where((eb) =>
        eb.or([
          eb("interval_start", "=", start),
          eb("interval_start", "<", end).and("interval_end", ">", start),
        ]),
      )
      .returning("note"),
  );
  return rows.flatMap(({ note }) => note ?? []);
}
