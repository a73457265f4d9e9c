// A fault is an error of the engine on one DAG or run. It is in force while it has a `retry_at`.
import type { ErrorRecord } from "@millrace/core/engine";
import { type RawBuilder, type Selectable, sql } from "kysely";
import type { Db, Tables } from "../schema/tables.ts";

export type FaultRow = Selectable<Tables["fault"]>;
export type FaultKey = Pick<FaultRow, "dag_id" | "run" | "kind">;

/** Stands for the run in a fault of the DAG itself. */
export const NO_RUN = 0;

/**
 * Selects what the engine skips: the ids of DAGs for "schedule", and otherwise the keys of runs. A
 * run is also skipped while a large map of it is being changed.
 */
export function setAsideIds(kind: "schedule"): RawBuilder<string>;
export function setAsideIds(kind: "run" | "deadline" | "callback"): RawBuilder<number>;
export function setAsideIds(kind: FaultRow["kind"]): RawBuilder<string | number> {
  if (kind !== "run") return faultyIds(kind);
  return sql`(select run from ${faultyIds(kind)} as faulty union all select run from item_change)`;
}

export function faultyIds(kind: FaultRow["kind"]): RawBuilder<number> {
  const column = sql.ref(kind === "schedule" ? "fault.dag_id" : "fault.run");
  return sql`(select ${column} from fault where kind = ${sql.lit(kind)} and retry_at is not null)`;
}

export function faultsSince(db: Db, dagId: string, time: number): Promise<FaultRow[]> {
  return db
    .selectFrom("fault")
    .selectAll()
    .where("dag_id", "=", dagId)
    .where("failed_at", ">=", time)
    .execute();
}

export async function putFault(db: Db, row: FaultRow): Promise<void> {
  await db
    .insertInto("fault")
    .values(row)
    .onConflict((conflict) => conflict.columns(["dag_id", "run", "kind"]).doUpdateSet(row))
    .execute();
}

/** Lifts up to `limit` faults whose retry is due, and forgets lifted ones that last failed before `forgetBefore`. */
export async function liftFaults(
  db: Db,
  { now, forgetBefore, limit }: { now: number; forgetBefore: number; limit: number },
): Promise<FaultRow[]> {
  await db
    .deleteFrom("fault")
    .where("retry_at", "is", null)
    .where("failed_at", "<", forgetBefore)
    .execute();
  const due = await db
    .selectFrom("fault")
    .selectAll()
    .where("retry_at", "<=", now)
    .orderBy("retry_at")
    .limit(limit)
    .execute();
  for (const fault of due) await putFault(db, { ...fault, retry_at: null });
  return due;
}

export interface Fault {
  readonly dagId: string;
  /** This is null for a fault of the DAG itself. */
  readonly runId: string | null;
  readonly kind: FaultRow["kind"];
  /** The error is not masked. */
  readonly error: ErrorRecord;
  readonly since: number;
  readonly retryAt: number;
}

/** Lists the faults that are in force, of one DAG or of all, oldest first. */
export async function listFaults(db: Db, dagId?: string): Promise<Fault[]> {
  const rows = await db
    .selectFrom("fault")
    .leftJoin("run", "run.id", "fault.run")
    .select(["fault.dag_id", "run.run_id", "kind", "error", "since", "retry_at"])
    .where("retry_at", "is not", null)
    .$if(dagId !== undefined, (query) => query.where("fault.dag_id", "=", dagId as string))
    .orderBy("since")
    .execute();
  return rows.map(({ dag_id, run_id, kind, error, since, retry_at }) => ({
    dagId: dag_id,
    runId: run_id,
    kind,
    error: JSON.parse(error) as ErrorRecord,
    since,
    retryAt: retry_at as number,
  }));
}
