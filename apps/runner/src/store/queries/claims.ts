import type { Interval } from "@millrace/core/engine";
import type { Claim } from "../../scheduling/backfill-plan.ts";
import type { Db, RunRow } from "../schema/tables.ts";
import { allOf } from "../side-by-side.ts";
import { cachedQuery, cachedWrite } from "./cached-query.ts";
import { sqlConstant } from "./sql-constant.ts";

// A claim keeps an interval for one scheduled or backfill run, and outlives that run.
/** Returns false if a scheduled or backfill run has, or once had, this interval. */
export async function claimInterval(
  db: Db,
  dagId: string,
  { start, end }: Interval,
): Promise<boolean> {
  const values = { dagId, start, end };
  const { rows } = await cachedQuery(db, "claimInterval", values, ({ dagId, start, end }) =>
    db
      .insertInto("interval_claim")
      .values({ dag_id: dagId, interval_start: start, interval_end: end })
      // The run of a schedule that ran once covered no time, so the interval after it is free.
      .onConflict((conflict) =>
        conflict
          .columns(["dag_id", "interval_start"])
          .doUpdateSet({ interval_end: end })
          .whereRef("interval_claim.interval_end", "=", "interval_claim.interval_start")
          .where("interval_claim.interval_end", "<", end),
      )
      .returning("dag_id"),
  );
  return rows.length > 0;
}

export function linkClaim(db: Db, { id, dag_id, interval_start }: RunRow): Promise<void> {
  return cachedWrite(db, "linkClaim", { id, dag_id, interval_start }, (run) =>
    db
      .updateTable("interval_claim")
      .set({ run: run.id, cleaned_state: null })
      .where("dag_id", "=", run.dag_id)
      .where("interval_start", "=", run.interval_start),
  );
}

/** Lists in order the claims that start in the span, and the one before, which may reach into it. */
export async function listClaims(
  db: Db,
  dagId: string,
  from: number,
  to: number,
): Promise<Claim[]> {
  const claimsOf = (dagId: string) =>
    db
      .selectFrom("interval_claim as claim")
      .leftJoin("run", "run.id", "claim.run")
      .select((eb) => [
        "claim.interval_start as start",
        "claim.interval_end as end",
        "claim.run",
        eb.fn.coalesce("run.state", "claim.cleaned_state").$notNull().as("state"),
      ])
      .where("claim.dag_id", "=", dagId);
  const [before, within] = await allOf([
    cachedQuery(db, "claimBefore", { dagId, from }, ({ dagId, from }) =>
      claimsOf(dagId)
        .where("claim.interval_start", "<", from)
        .orderBy("claim.interval_start", "desc")
        .limit(sqlConstant(1)),
    ),
    cachedQuery(db, "claimsWithin", { dagId, from, to }, ({ dagId, from, to }) =>
      claimsOf(dagId)
        .where("claim.interval_start", ">=", from)
        .where("claim.interval_start", "<=", to)
        .orderBy("claim.interval_start"),
    ),
  ]);
  return [...before.rows, ...within.rows];
}

export async function dropClaim(db: Db, dagId: string, start: number): Promise<void> {
  await db
    .deleteFrom("interval_claim")
    .where("dag_id", "=", dagId)
    .where("interval_start", "=", start)
    .execute();
}
