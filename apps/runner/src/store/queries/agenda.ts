import { sql } from "kysely";
import type { Db } from "../schema/tables.ts";

/** When each kind of timer next falls due, or null where none is set. */
export interface Agenda {
  readonly dag: number | null;
  readonly task: number | null;
  readonly deadline: number | null;
  readonly hasCallbacks: boolean;
}

/** Three index look-ups, however many DAGs and runs there are. */
export async function readAgenda(db: Db): Promise<Agenda> {
  const { rows } = await sql<Omit<Agenda, "hasCallbacks"> & { callback: number | null }>`select
    (select min(check_at) from dag where check_at is not null) as dag,
    (select min(wake_at) from task_instance where wake_at is not null) as task,
    (select min(deadline_at) from run where deadline_at is not null) as deadline,
    (select id from callback where lease_owner is null limit 1) as callback`.execute(db);
  const { dag = null, task = null, deadline = null, callback = null } = rows[0] ?? {};
  return { dag, task, deadline, hasCallbacks: callback !== null };
}
