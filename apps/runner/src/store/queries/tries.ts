import type { TryLineage } from "@millrace/core/engine";
import { type Insertable, sql, type Updateable } from "kysely";
import type { Db, Row, RunRow, Tables } from "../schema/tables.ts";
import { writeBehind } from "../write-behind.ts";
import { CACHED_ROWS, inBatches } from "./batches.ts";
import { cachedWrite } from "./cached-query.ts";

/** Names one try, or with an empty task id the run itself. */
export type TryKey = Pick<Row<"task_try">, "run" | "task_id" | "map_index" | "try_number">;

export function tryKeyOf({ run, task_id, map_index, try_number }: TryKey): TryKey {
  return { run, task_id, map_index, try_number };
}

export async function insertTries(
  db: Db,
  rows: readonly Insertable<Tables["task_try"]>[],
): Promise<void> {
  for (const batch of inBatches(rows, CACHED_ROWS))
    await cachedWrite(db, "insertTries", batch, (values) =>
      db.insertInto("task_try").values(values),
    );
}

const REPORTED = [
  "state",
  "ended_at",
  "pid",
  "error",
  "rendered",
  "masked_result",
  "tables",
] as const;
export type ReportedTry = TryKey &
  Pick<Row<"task_try">, (typeof REPORTED)[number] | "version" | "started_at">;

/** Stores what attempts reported of their tries. An upsert is the one way to update several that needs no plan. */
export async function updateTries(db: Db, rows: readonly ReportedTry[]): Promise<void> {
  for (const batch of inBatches(rows, CACHED_ROWS))
    await cachedWrite(db, "updateTries", batch, (values) =>
      db
        .insertInto("task_try")
        .values(values.map((row) => ({ ...row, host: sql.lit("") })))
        .onConflict((conflict) =>
          conflict.columns(["run", "task_id", "map_index", "try_number"]).doUpdateSet({
            ...Object.fromEntries(REPORTED.map((name) => [name, sql.ref(`excluded.${name}`)])),
            lineage_so_far: null,
          }),
        ),
    );
}

export async function updateTry(
  db: Db,
  key: TryKey,
  fields: Updateable<Tables["task_try"]>,
): Promise<void> {
  const update = db.updateTable("task_try").set(fields);
  await writeBehind(
    db,
    update.where((eb) => eb.and(tryKeyOf(key))),
  );
}

export async function readLineageSoFar(db: Db, key: TryKey): Promise<TryLineage | undefined> {
  const row = await db
    .selectFrom("task_try")
    .select("lineage_so_far")
    .where((eb) => eb.and(tryKeyOf(key)))
    .executeTakeFirst();
  return row?.lineage_so_far ? (JSON.parse(row.lineage_so_far) as TryLineage) : undefined;
}

/** Ends open tries of one run as failed. */
export async function failTries(db: Db, keys: readonly TryKey[], now: number): Promise<void> {
  for (const batch of inBatches(keys)) {
    const values = batch.map(
      (key) => sql`(${key.task_id}, ${sql.lit(key.map_index)}, ${sql.lit(key.try_number)})`,
    );
    await db
      .updateTable("task_try")
      .set({ state: "failed", ended_at: now })
      .where("run", "=", (batch[0] as TryKey).run)
      .where(sql<boolean>`(task_id, map_index, try_number) in (values ${sql.join(values)})`)
      .execute();
  }
}

/** Lists a task instance's tries, oldest first. */
export function listTries(
  db: Db,
  { run, task_id, map_index }: Omit<TryKey, "try_number">,
): Promise<Row<"task_try">[]> {
  return db
    .selectFrom("task_try")
    .selectAll()
    .where((eb) => eb.and({ run, task_id, map_index }))
    .orderBy("try_number")
    .execute();
}

export type LastTry = Pick<Row<"task_try">, "version" | "host" | "pid" | "rendered">;

/** Gives the last try of each instance that has one, by the instance's id. */
export async function lastTries(db: Db, ids: readonly number[]): Promise<Map<number, LastTry>> {
  const found = new Map<number, LastTry>();
  for (const batch of inBatches(ids)) {
    const { rows } = await sql<LastTry & { id: number }>`
      select task.id, version, host, pid, rendered
      from task_instance as task join task_try using (run, task_id, map_index)
      where task.id in (${sql.join(batch)}) and task_try.try_number = (
        select max(try_number) from task_try as other
        where (other.run, other.task_id, other.map_index) = (task.run, task.task_id, task.map_index))
    `.execute(db);
    for (const row of rows) found.set(row.id, row);
  }
  return found;
}

/** Lists the versions of the tries that the run's tasks and items have ended with or are in. */
export async function standingVersions(db: Db, run: number): Promise<number[]> {
  const { rows } = await sql<{ version: number }>`
    select distinct version from task_instance join task_try using (run, task_id, map_index, try_number)
    where run = ${run} and try_number > tries_before order by version`.execute(db);
  return rows.map(({ version }) => version);
}

/** Returns the tables of the task's last success in an earlier run, as JSON. */
export async function earlierTables(
  db: Db,
  run: RunRow,
  taskId: string,
  mapIndex: number,
): Promise<string | undefined> {
  const row = await db
    .selectFrom("run")
    .innerJoin("task_try", "task_try.run", "run.id")
    .select("task_try.tables")
    .where("run.dag_id", "=", run.dag_id)
    .where((eb) => eb(eb.refTuple("run.run_after", "run.id"), "<", eb.tuple(run.run_after, run.id)))
    .where("task_try.task_id", "=", taskId)
    .where("task_try.map_index", "=", mapIndex)
    .where("task_try.state", "=", "success")
    .orderBy("run.run_after", "desc")
    .orderBy("run.id", "desc")
    .orderBy("task_try.try_number", "desc")
    .limit(1)
    .executeTakeFirst();
  return row?.tables ?? undefined;
}
