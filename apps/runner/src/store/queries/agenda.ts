// The engine's timers. Those of a DAG or run that is set aside wait for its retry.
import { sql } from "kysely";
import type { DagRow, Db, RunRow } from "../schema/tables.ts";
import { writeBehind } from "../write-behind.ts";
import { cachedQuery } from "./cached-query.ts";
import { faultyIds, setAsideIds } from "./faults.ts";
import { ofNewTry } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

/** When each kind of timer next falls due, or null where none is set. */
export interface Agenda {
  readonly dag: number | null;
  readonly task: number | null;
  readonly deadline: number | null;
  readonly timeout: number | null;
  readonly fault: number | null;
  readonly alert: number | null;
  /** This is the id of any one callback that waits. */
  readonly callback: number | null;
  /** This is the id of any one batch of a large map that waits. */
  readonly items: number | null;
}

/** This takes a few index look-ups, however many DAGs and runs there are. */
export async function readAgenda(db: Db, testOwner: string | null = null): Promise<Agenda> {
  const { rows } = await cachedQuery(
    db,
    "readAgenda",
    { owner: testOwner ?? undefined },
    ({ owner }) => ({
      compile: () =>
        sql<Agenda>`select
        (select check_at from dag where check_at is not null
          and dag_id not in ${setAsideIds("schedule")} order by check_at limit 1) as dag,
        (select wake_at from task_instance where wake_at is not null
          and run not in ${setAsideIds("run")} order by wake_at limit 1) as task,
        (select deadline_at from run where deadline_at is not null
          and id not in ${setAsideIds("deadline")} order by deadline_at limit 1) as deadline,
        (select timeout_at from run where timeout_at is not null
          and test_owner ${owner ? sql`= ${owner}` : sql`is null`}
          and id not in ${faultyIds("run")} order by timeout_at limit 1) as timeout,
        (select min(retry_at) from fault where retry_at is not null) as fault,
        (select due_at from map_alert where due_at is not null
          and run not in ${setAsideIds("callback")} order by due_at limit 1) as alert,
        (select id from item_change where run not in ${faultyIds("run")} limit 1) as items,
        (select id from callback where lease_owner is null limit 1) as callback`.compile(db),
    }),
  );
  return rows[0] as Agenda;
}

export async function dueDags(db: Db, now: number, limit: number): Promise<DagRow[]> {
  const { rows } = await cachedQuery(db, `dueDags ${limit}`, now, (now) =>
    db
      .selectFrom("dag")
      .selectAll()
      .where("check_at", "<=", now)
      .where("dag_id", "not in", setAsideIds("schedule"))
      .orderBy("check_at")
      .limit(sqlConstant(limit)),
  );
  return rows;
}

export function overdueRuns(db: Db, now: number, limit: number): Promise<RunRow[]> {
  return db
    .selectFrom("run")
    .selectAll()
    .where("deadline_at", "<=", now)
    .where("id", "not in", setAsideIds("deadline"))
    .orderBy("deadline_at")
    .limit(sqlConstant(limit))
    .execute();
}

export function timedOutRuns(
  db: Db,
  testOwner: string | null,
  now: number,
  limit: number,
): Promise<RunRow[]> {
  return db
    .selectFrom("run")
    .selectAll()
    .where("timeout_at", "<=", now)
    .where("test_owner", testOwner === null ? "is" : "=", testOwner)
    .where("id", "not in", faultyIds("run"))
    .orderBy("timeout_at")
    .limit(sqlConstant(limit))
    .execute();
}

/** Makes these runs' retries and pokes that have fallen due ready, behind all that was due before them. */
export function wakeInstances(
  db: Db,
  now: number,
  runs: readonly { run: number }[],
): Promise<void> {
  const keys = runs.map(({ run }) => run);
  return writeBehind(
    db,
    db
      .updateTable("task_instance")
      .set({
        state: "scheduled",
        due_at: sql`wake_at`,
        wake_at: null,
        ready_at: ofNewTry("ready_at", sql<number>`wake_at`),
        queued_at: ofNewTry("queued_at", null),
      })
      .where("wake_at", "<=", now)
      // The sum keeps both databases on the index of times, since a run may have a huge map.
      .where(sql`run + 0`, "in", keys)
      .where("run", "not in", setAsideIds("run")),
  );
}

/** Lists the runs of the first `limit` tasks that have fallen due. */
export async function runsToWake(
  db: Db,
  now: number,
  limit: number,
): Promise<{ run: number; dag_id: string }[]> {
  const rows = await db
    .selectFrom("task_instance")
    .select(["run", "dag_id"])
    .where("wake_at", "<=", now)
    .where("run", "not in", setAsideIds("run"))
    .orderBy("wake_at")
    .limit(sqlConstant(limit))
    .execute();
  return [...new Map(rows.map((row) => [row.run, row])).values()];
}
