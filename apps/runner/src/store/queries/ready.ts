// The search for tasks that want a slot. Its cost does not grow with their number.
import { PostgresAdapter, type RawBuilder, sql } from "kysely";
import type { Db } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { setAside } from "./faults.ts";
import type { InstanceRow } from "./instances.ts";

/** How many DAGs one search visits, for tasks and for sensors each. */
const DAGS_PER_SEARCH = 16;

const COLUMNS = [
  "id",
  "run",
  "dag_id",
  "task_id",
  "map_index",
  "pool",
  "queue",
  "is_sensor",
  "resumes_try",
  "lane",
  "priority",
  "due_at",
] as const;
export type ReadyRow = Pick<InstanceRow, (typeof COLUMNS)[number]> & {
  version: number;
  /** The DAG id after which the next search's visits begin, so that every DAG gets one. */
  next_after: string | null;
};

/** What the search steps over. */
export interface Exclusions {
  readonly pools: string[];
  readonly dags: string[];
  readonly maps: { run: number; taskId: string }[];
  readonly ids: number[];
}

export interface ReadySearch {
  readonly testOwner: string | null;
  readonly queues?: readonly string[];
  readonly skip: Exclusions;
  /** For tasks and for sensors, the DAG id after which the visits begin. */
  readonly after: readonly [tasks: string, sensors: string];
  readonly limit: number;
}

/**
 * The first `limit` ready tasks in order of urgency, and the first `limit` of each DAG that it
 * visits; then the same for sensors. A row may come twice.
 */
export async function readyInstances(db: Db, search: ReadySearch): Promise<ReadyRow[]> {
  const { testOwner, queues, skip, after, limit } = search;
  // One list, since SQLite refuses a thousand conditions.
  const maps = [...new Set(skip.maps.map(({ run, taskId }) => `${run} ${taskId}`))];
  const values = { ...skip, maps, queues, after, owner: testOwner ?? undefined };
  const { rows } = await cachedQuery(db, `readyInstances ${limit}`, values, (given) => {
    const without = (column: string, list: readonly unknown[]): RawBuilder<unknown> =>
      list.length > 0 ? sql`and ${sql.raw(column)} not in (${sql.join(list)})` : sql``;
    const wanted = sql`test_owner ${given.owner ? sql`= ${given.owner}` : sql`is null`}
      ${given.queues ? sql`and queue in (${sql.join(given.queues)})` : sql``}
      ${without("pool", given.pools)} ${without("id", given.ids)}
      ${without("run || ' ' || task_id", given.maps)} and run not in ${setAside("run")}`;
    // Postgres would test each row of the table against a subquery that is not made an array.
    const isAmong = (ids: RawBuilder<unknown>): RawBuilder<unknown> =>
      db.getExecutor().adapter instanceof PostgresAdapter
        ? sql`found.id = any(array(${ids}))`
        : sql`found.id in (${ids})`;

    const searches = ([0, 1] as const).map((isSensor) => {
      const ready = sql`task_instance where state = 'scheduled' and is_sensor = ${sql.lit(isSensor)}`;
      const order = isSensor ? "due_at, priority desc, id" : "lane, priority desc, due_at, id";
      const first = sql`order by ${sql.raw(order)} limit ${sql.lit(limit)}`;
      const visit = sql.id(`visit${isSensor}`);
      const columns = sql`${sql.raw(COLUMNS.map((name) => `found.${name}`).join())},
        (select version from run where run.id = found.run) as version,
        (select dag_id from ${visit} where number = ${sql.lit(DAGS_PER_SEARCH)}) as next_after`;
      return {
        visits: sql`${visit} (dag_id, number) as (
          select (select min(dag_id) from ${ready} and dag_id > ${given.after[isSensor]}), 1
          union all select (select min(dag_id) from ${ready} and dag_id > ${visit}.dag_id), number + 1
          from ${visit} where dag_id is not null and number < ${sql.lit(DAGS_PER_SEARCH)})`,
        rows: sql`select ${columns} from task_instance as found
          where ${isAmong(sql`select id from ${ready} and ${wanted} ${without("dag_id", given.dags)} ${first}`)}
          union all select ${columns} from ${visit} cross join task_instance as found
          where ${isAmong(sql`select id from ${ready} and dag_id = ${visit}.dag_id and ${wanted} ${first}`)}
          and ${visit}.dag_id is not null ${without(`visit${isSensor}.dag_id`, given.dags)}`,
      };
    });
    const query = sql<ReadyRow>`select * from (with recursive ${sql.join(searches.map(({ visits }) => visits))}
      ${sql.join(
        searches.map(({ rows }) => rows),
        sql` union all `,
      )}) as ready`;
    return { compile: () => query.compile(db) };
  });
  return rows;
}
