// The search for tasks that want a slot. Its cost does not grow with their number.
import { PostgresAdapter, type RawBuilder, sql } from "kysely";
import type { Db } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { setAsideIds } from "./faults.ts";
import type { InstanceRow } from "./instances.ts";

/** One search visits this many DAGs for tasks, and as many for sensors. */
const DAGS_PER_SEARCH = 16;

const COLUMNS = [
  "id",
  "run",
  "dag_id",
  "task_id",
  "map_index",
  "pool",
  "pool_slots",
  "queue",
  "is_sensor",
  "resumes_try",
  "lane",
  "priority",
  "due_at",
] as const;
export type ReadyRow = Pick<InstanceRow, (typeof COLUMNS)[number]> & { version: number };

/** The search leaves out the tasks that match any of these. */
export interface Exclusions {
  readonly pools: string[];
  readonly dags: string[];
  readonly runs: number[];
  readonly maps: { run: number; taskId: string }[];
  /** Each is a pool and a number of slots that it does not have, as in "api 4". */
  readonly widths: string[];
  readonly ids: number[];
}

export function excluding(some: Partial<Exclusions>): Exclusions {
  return { pools: [], dags: [], runs: [], maps: [], widths: [], ids: [], ...some };
}

export interface ReadySearch {
  readonly testOwner: string | null;
  readonly queues?: readonly string[];
  /** If this is set, the search keeps to these runs. */
  readonly inRuns?: readonly number[];
  readonly skip: Exclusions;
  readonly limit: number;
}

type Fragment = RawBuilder<unknown>;

const SELECTED = sql`${sql.raw(COLUMNS.map((name) => `found.${name}`).join())},
  (select version from run where run.id = found.run) as version`;

/** Finds the first `limit` ready tasks in order of urgency, and as many sensors. */
export async function mostUrgent(db: Db, search: ReadySearch): Promise<ReadyRow[]> {
  const { limit } = search;
  const { rows } = await cachedQuery(db, `mostUrgent ${limit}`, valuesOf(search), (values) => {
    const ofKind = (isSensor: 0 | 1): Fragment =>
      sql`select * from (select ${SELECTED} from task_instance as found where ${isReady(isSensor)}
        and ${isWanted(values)} ${without("dag_id", values.dags)} ${first(isSensor, limit)}) as urgent`;
    return { compile: () => sql<ReadyRow>`${ofKind(0)} union all ${ofKind(1)}`.compile(db) };
  });
  return rows;
}

/**
 * Finds the first `limit` ready tasks, or sensors, of each of the next DAGs after the id `after`.
 * The next call goes on after `next`, so that every DAG is visited in time.
 */
export async function firstOfEachDag(
  db: Db,
  search: ReadySearch,
  isSensor: 0 | 1,
  after: string,
): Promise<{ rows: ReadyRow[]; next: string }> {
  const { limit } = search;
  const name = `firstOfEachDag ${isSensor} ${limit}`;
  const { rows } = await cachedQuery(db, name, { after, ...valuesOf(search) }, (values) => {
    const nextDag = (id: unknown): Fragment =>
      sql`(select min(dag_id) from task_instance where ${isReady(isSensor)} and dag_id > ${id})`;
    const ids = sql`select id from task_instance where ${isReady(isSensor)}
      and dag_id = visit.dag_id and ${isWanted(values)} ${first(isSensor, limit)}`;
    // Postgres would test each row of the table against a subquery that is not made an array.
    const isPostgres = db.getExecutor().adapter instanceof PostgresAdapter;
    const query = sql<ReadyRow & { last_visit: string | null }>`select * from (
      with recursive visit (dag_id, number) as (
        select ${nextDag(values.after)}, 1 union all
        select ${nextDag(sql`visit.dag_id`)}, number + 1 from visit
        where dag_id is not null and number < ${sql.lit(DAGS_PER_SEARCH)})
      select ${SELECTED}, (select dag_id from visit where number = ${sql.lit(DAGS_PER_SEARCH)}) as last_visit
      from visit cross join task_instance as found
      where found.id ${isPostgres ? sql`= any(array(${ids}))` : sql`in (${ids})`}
      and visit.dag_id is not null ${without("visit.dag_id", values.dags)}) as visited`;
    return { compile: () => query.compile(db) };
  });
  return { rows, next: rows[0]?.last_visit ?? "" };
}

/** Finds those of these tasks that the search would find if it had no limit. */
export async function readyAmong(
  db: Db,
  search: ReadySearch,
  ids: readonly number[],
): Promise<ReadyRow[]> {
  const values = valuesOf(search);
  const { rows } = await sql<ReadyRow>`select ${SELECTED} from task_instance as found
    where id in (${sql.join(ids)}) and state = 'scheduled'
    and ${isWanted(values)} ${without("dag_id", values.dags)}`.execute(db);
  return rows;
}

function valuesOf({ testOwner, queues, inRuns, skip }: ReadySearch) {
  // The maps go into one list, since SQLite refuses a thousand conditions.
  const maps = [...new Set(skip.maps.map(({ run, taskId }) => `${run} ${taskId}`))];
  return {
    pools: skip.pools,
    dags: skip.dags,
    widths: skip.widths,
    ids: skip.ids,
    runs: [...new Set(skip.runs)],
    maps,
    queues,
    inRuns,
    owner: testOwner ?? undefined,
  };
}

function isReady(isSensor: 0 | 1): Fragment {
  return sql`state = 'scheduled' and is_sensor = ${sql.lit(isSensor)}`;
}

function isWanted({
  owner,
  queues,
  inRuns,
  pools,
  ids,
  runs,
  maps,
  widths,
}: ReturnType<typeof valuesOf>): Fragment {
  return sql`test_owner ${owner ? sql`= ${owner}` : sql`is null`}
    ${queues ? sql`and queue in (${sql.join(queues)})` : sql``}
    ${inRuns ? sql`and run in (${sql.join(inRuns)})` : sql``}
    ${without("pool", pools)} ${without("id", ids)} ${without("run", runs)} ${without("run || ' ' || task_id", maps)}
    ${without("pool || ' ' || pool_slots", widths)}
    and run not in ${setAsideIds("run")}`;
}

function without(column: string, list: readonly unknown[]): Fragment {
  return list.length > 0 ? sql`and ${sql.raw(column)} not in (${sql.join(list)})` : sql``;
}

function first(isSensor: 0 | 1, limit: number): Fragment {
  const order = isSensor ? "due_at, priority desc, id" : "lane, priority desc, due_at, id";
  return sql`order by ${sql.raw(order)} limit ${sql.lit(limit)}`;
}

/** Finds a ready task of the pool that takes from `least` to `most` slots. */
export function readyWideTask(
  db: Db,
  pool: string,
  least: number,
  most: number,
): Promise<Pick<InstanceRow, "dag_id" | "task_id" | "pool_slots"> | undefined> {
  return db
    .selectFrom("task_instance")
    .select(["dag_id", "task_id", "pool_slots"])
    .where(sql<boolean>`(${isReady(0)} or ${isReady(1)})`)
    .where("pool", "=", pool)
    .where((eb) => eb.between("pool_slots", least, most))
    .limit(1)
    .executeTakeFirst();
}
