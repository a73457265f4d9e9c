// A DAG's state is the newest change of each key. A run reads it as of one change.
import { type Insertable, sql } from "kysely";
import type { Page, Paging } from "../../paging.ts";
import type { Db, Row, RunRow, Tables } from "../schema/tables.ts";
import { readPage } from "./paging.ts";
import { sqlConstant } from "./sql-constant.ts";

export type StateChange = Row<"state_change">;

function changesOf(db: Db, dagId: string) {
  return db.selectFrom("state_change").where("state_change.dag_id", "=", dagId);
}

/** Returns zero if the DAG's state has never changed. */
export async function lastStateChange(db: Db, dagId: string): Promise<number> {
  const query = changesOf(db, dagId).select("id").orderBy("id", "desc").limit(sqlConstant(1));
  return (await query.executeTakeFirst())?.id ?? 0;
}

/** With null for `asOf` it finds the current value. */
export function findState(
  db: Db,
  dagId: string,
  key: string,
  asOf: number | null,
): Promise<StateChange | undefined> {
  return changesOf(db, dagId)
    .selectAll()
    .where("key", "=", key)
    .$if(asOf !== null, (query) => query.where("id", "<=", asOf as number))
    .orderBy("id", "desc")
    .limit(sqlConstant(1))
    .executeTakeFirst();
}

export function findStateChange(
  db: Db,
  dagId: string,
  id: number,
): Promise<StateChange | undefined> {
  return changesOf(db, dagId).selectAll().where("id", "=", id).executeTakeFirst();
}

/** Lists the newest change of each key, or of those that are given, without its value. */
export function currentChanges(db: Db, dagId: string, keys?: readonly string[]) {
  return changesOf(db, dagId)
    .select(["id", "key", "run", "created_at"])
    .select(sql<number>`case when state_value is null then 0 else 1 end`.as("is_set"))
    .where("replaced_by", "is", null)
    .$if(keys !== undefined, (query) => query.where("key", "in", keys ?? []))
    .execute();
}

export function pageOfState(db: Db, dagId: string, paging: Paging): Promise<Page<StateChange>> {
  const current = changesOf(db, dagId).selectAll().where("replaced_by", "is", null);
  return readPage(current.where("state_value", "is not", null).orderBy("key"), paging);
}

export function pageOfStateChanges(
  db: Db,
  { dagId, key }: { dagId: string; key?: string },
  paging: Paging,
): Promise<Page<StateChange>> {
  const changes = changesOf(db, dagId)
    .selectAll()
    .$if(key !== undefined, (query) => query.where("key", "=", key as string));
  return readPage(changes.orderBy("id", "desc"), paging);
}

export async function addStateChange(
  db: Db,
  change: Omit<Insertable<Tables["state_change"]>, "replaced_by">,
): Promise<void> {
  const { id } = await db
    .insertInto("state_change")
    .values(change)
    .returning("id")
    .executeTakeFirstOrThrow();
  await db
    .updateTable("state_change")
    .set({ replaced_by: id })
    .where("dag_id", "=", change.dag_id)
    .where("key", "=", change.key)
    .where("replaced_by", "is", null)
    .where("id", "<", id)
    .execute();
}

/** Selects what the tasks' latest tries have set, unless the try failed or its task was cleared since. */
function liveWrites(db: Db, run: number) {
  return db
    .selectFrom("state_write as write")
    .innerJoin("task_instance as task", (join) =>
      join
        .onRef("task.run", "=", "write.run")
        .onRef("task.map_index", "=", "write.map_index")
        .onRef("task.task_id", "=", "write.task_id")
        .onRef("task.try_number", "=", "write.try_number"),
    )
    .where("write.run", "=", run)
    .whereRef("task.try_number", ">", "task.tries_before")
    .where((eb) =>
      eb.or([
        eb("task.state", "in", ["running", "success", "skipped"]),
        eb("task.resumes_try", "=", 1),
      ]),
    )
    .select(["write.task_id as taskId", "write.map_index as mapIndex", "write.key"]);
}

export function measureStateWrites(db: Db, run: number) {
  return liveWrites(db, run).select("write.bytes").execute();
}

export function listStateWrites(db: Db, run: number, key?: string) {
  return liveWrites(db, run)
    .select(["write.is_saved", "write.state_value", "write.state_secrets"])
    .$if(key !== undefined, (query) => query.where("write.key", "=", key as string))
    .execute();
}

export async function putStateWrite(db: Db, write: Row<"state_write">): Promise<void> {
  await db
    .insertInto("state_write")
    .values(write)
    .onConflict((conflict) =>
      conflict.columns(["run", "key", "task_id", "map_index"]).doUpdateSet(write),
    )
    .execute();
}

export async function markWritesSaved(db: Db, run: number): Promise<void> {
  await db.updateTable("state_write").set({ is_saved: 1 }).where("run", "=", run).execute();
}

/** Selects the DAG's other runs of the kinds that move its state. */
function otherMovers(db: Db, run: Pick<RunRow, "id" | "dag_id">) {
  return db
    .selectFrom("run")
    .select(["id", "run_id"])
    .where("dag_id", "=", run.dag_id)
    .where("id", "!=", run.id)
    .where("type", "not in", ["test", "backfill"])
    .where("backfill", "is", null);
}

/** Finds a running run that has read the state, or whose turn comes before this one's. */
export function findRunAhead(
  db: Db,
  run: RunRow,
  { unlessLater = false } = {},
): Promise<Pick<RunRow, "id" | "version"> | undefined> {
  return otherMovers(db, run)
    .select("version")
    .$if(unlessLater, (query) => query.where("interval_start", "<=", run.interval_start))
    .where("state", "=", sqlConstant("running"))
    .where((eb) => eb.or([eb("state_as_of", "is not", null), eb("id", "<", run.id)]))
    .orderBy(sql`id + 0`, "desc")
    .limit(sqlConstant(1))
    .executeTakeFirst();
}

export async function hasLaterMover(db: Db, run: RunRow): Promise<boolean> {
  const later = await otherMovers(db, run)
    .where("id", ">", run.id)
    .where((eb) =>
      eb.or([
        eb("state", "=", "success"),
        eb("state_as_of", "is not", null),
        eb("state_outcome", "is not", null),
      ]),
    )
    .limit(sqlConstant(1))
    .executeTakeFirst();
  return later !== undefined;
}

/** Finds the run that made the DAG's newest change. Only its key is known once it was cleaned away. */
export async function findLastMover(db: Db, dagId: string) {
  return changesOf(db, dagId)
    .leftJoin("run", (join) =>
      join
        .onRef("run.dag_id", "=", "state_change.dag_id")
        .onRef("run.run_id", "=", "state_change.run_id"),
    )
    .select(["state_change.run", "state_change.created_at", "run.interval_start", "run.queued_at"])
    .where("state_change.id", "=", await lastStateChange(db, dagId))
    .executeTakeFirst();
}

export async function hasInstanceWith(
  db: Db,
  run: number,
  column: "is_marked" | "clear_count",
): Promise<boolean> {
  const found = db
    .selectFrom("task_instance")
    .select("id")
    .where("run", "=", run)
    .where(column, ">", 0);
  return (await found.limit(sqlConstant(1)).executeTakeFirst()) !== undefined;
}
