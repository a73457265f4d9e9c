// Finds the runs, instances and asset events that a task asks about.
import type { RunState, TaskState } from "@millrace/core/engine";
import type { Db, Row, RunRow } from "../schema/tables.ts";
import { WHOLE_TASK } from "./instances.ts";

export interface RunFilter {
  readonly dagId: string;
  readonly runIds?: readonly string[];
  /** These are logical dates, which are the starts of intervals. A run with no date matches none. */
  readonly dates?: readonly number[];
  readonly before?: number;
  /** A test run must not release, or fail, the real runs that wait for its DAG. */
  readonly withTests: boolean;
}

export interface InstanceFilter extends RunFilter {
  readonly taskIds?: readonly string[];
  /** The heads of mapped groups, which are no tasks to their users. */
  readonly exceptIds: readonly string[];
  readonly mapIndex?: number;
}

function runsOf(db: Db, { dagId, runIds, dates, before, withTests }: RunFilter) {
  let query = db.selectFrom("run").where("run.dag_id", "=", dagId);
  if (runIds) query = query.where("run.run_id", "in", runIds);
  if (dates) query = query.where("run.interval_start", "in", dates);
  if (before !== undefined) query = query.where("run.interval_start", "<", before);
  if (dates || before !== undefined) query = query.where("run.is_dated", "=", 1);
  return withTests ? query : query.where("run.type", "!=", "test");
}

/** A map with items counts by those, and not by its own row. */
function instancesOf(db: Db, filter: InstanceFilter) {
  const { taskIds, exceptIds, mapIndex } = filter;
  let query = runsOf(db, filter)
    .innerJoin("task_instance as instance", "instance.run", "run.id")
    .where("instance.state", "!=", "removed")
    .where((eb) => eb.or([eb("width", "is", null), eb("width", "=", 0)]));
  if (taskIds) query = query.where("instance.task_id", "in", taskIds);
  if (exceptIds.length > 0) query = query.where("instance.task_id", "not in", exceptIds);
  return mapIndex === undefined ? query : query.where("instance.map_index", "=", mapIndex);
}

/** The latest date comes first. */
export function searchRuns(
  db: Db,
  filter: RunFilter & { readonly state?: string; readonly limit: number },
): Promise<RunRow[]> {
  return runsOf(db, filter)
    .selectAll()
    .$if(filter.state !== undefined, (query) => query.where("state", "=", filter.state as RunState))
    .orderBy("interval_start", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .execute();
}

export function countRunsByState(
  db: Db,
  filter: RunFilter,
): Promise<{ state: string; count: number }[]> {
  return runsOf(db, filter)
    .select((eb) => ["state", eb.fn.countAll<number>().as("count")])
    .groupBy("state")
    .execute();
}

/** Those of the latest date come first. */
export function searchInstances(
  db: Db,
  filter: InstanceFilter & { readonly state?: string; readonly limit: number },
) {
  return instancesOf(db, filter)
    .select([
      "run.run_id as runId",
      "run.is_dated as isDated",
      "run.interval_start as date",
      "instance.task_id as taskId",
      "instance.map_index as mapIndex",
      "instance.state",
      "instance.try_number as tryNumber",
      "instance.started_at as startedAt",
      "instance.ended_at as endedAt",
    ])
    .$if(filter.state !== undefined, (query) =>
      query.where("instance.state", "=", filter.state as TaskState),
    )
    .orderBy("run.interval_start", "desc")
    .orderBy("instance.map_index")
    .limit(filter.limit)
    .execute();
}

export function countInstancesByState(
  db: Db,
  filter: InstanceFilter,
): Promise<{ state: string; count: number }[]> {
  return instancesOf(db, filter)
    .select((eb) => ["instance.state", eb.fn.countAll<number>().as("count")])
    .groupBy("instance.state")
    .execute();
}

/** Finds the latest earlier run in which the task pushed this key, or with no key succeeded. */
export function findEarlierRunWith(
  db: Db,
  filter: RunFilter,
  task_id: string,
  key: string | undefined,
): Promise<Pick<RunRow, "id" | "interval_start"> | undefined> {
  return runsOf(db, filter)
    .select(["id", "interval_start"])
    .where((eb) =>
      key === undefined
        ? eb.exists(
            eb
              .selectFrom("task_instance")
              .select("task_id")
              .whereRef("run", "=", "run.id")
              .where((inner) => inner.and({ task_id, map_index: WHOLE_TASK }))
              .where("task_instance.state", "=", "success"),
          )
        : eb.exists(
            eb
              .selectFrom("xcom")
              .select("task_id")
              .whereRef("run", "=", "run.id")
              .where((inner) => inner.and({ task_id, key })),
          ),
    )
    .orderBy("interval_start", "desc")
    .limit(1)
    .executeTakeFirst();
}

export interface EventFilter {
  /** Without an asset, these are the events that started the run. */
  readonly uri?: string;
  readonly run: number;
  readonly after?: number;
  readonly before?: number;
  readonly newestFirst?: boolean;
  readonly limit: number;
}

export function searchAssetEvents(db: Db, filter: EventFilter): Promise<Row<"asset_event">[]> {
  const { uri, run, after, before } = filter;
  const used = db.selectFrom("asset_delivery").select("event").where("run", "=", run);
  let query = db.selectFrom("asset_event").selectAll();
  query = uri === undefined ? query.where("id", "in", used) : query.where("uri", "=", uri);
  if (after !== undefined) query = query.where("created_at", ">=", after);
  if (before !== undefined) query = query.where("created_at", "<=", before);
  return query
    .orderBy("id", filter.newestFirst ? "desc" : "asc")
    .limit(filter.limit)
    .execute();
}
