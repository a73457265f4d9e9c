import type { Interval } from "@millrace/core/engine";
import type { Db, Row, RunRow } from "../schema/tables.ts";

/** Records the update, delivers it to every DAG that is scheduled on it, and marks those due. */
export async function recordAssetEvent(
  db: Db,
  run: RunRow,
  taskId: string,
  uri: string,
  now: number,
): Promise<void> {
  const { dag_id, run_id, interval_start, interval_end } = run;
  const { id } = await db
    .insertInto("asset_event")
    .values({ uri, dag_id, run_id, task_id: taskId, interval_start, interval_end, created_at: now })
    .returning("id")
    .executeTakeFirstOrThrow();
  const consumers = db
    .selectFrom("dag_asset")
    .where("uri", "=", uri)
    .where("role", "=", "consumer");
  await db
    .insertInto("asset_delivery")
    .columns(["event", "dag_id"])
    .expression(consumers.select((eb) => [eb.lit(id).as("event"), "dag_id"]))
    .execute();
  await db
    .updateTable("dag")
    .set({ check_at: 0 })
    .where("dag_id", "in", consumers.select("dag_id"))
    .execute();
}

/** Returns the span of intervals for each asset whose updates the DAG has not used yet. */
export function unusedUpdates(db: Db, dagId: string): Promise<({ uri: string } & Interval)[]> {
  return db
    .selectFrom("asset_delivery")
    .innerJoin("asset_event", "asset_event.id", "asset_delivery.event")
    .select((eb) => [
      "uri",
      eb.fn.min("interval_start").as("start"),
      eb.fn.max("interval_end").as("end"),
    ])
    .where("asset_delivery.run", "is", null)
    .where("asset_delivery.dag_id", "=", dagId)
    .groupBy("uri")
    .execute();
}

export async function useUpdates(db: Db, run: RunRow): Promise<void> {
  await db
    .updateTable("asset_delivery")
    .set({ run: run.id })
    .where("run", "is", null)
    .where("dag_id", "=", run.dag_id)
    .execute();
}

export async function replaceDagAssets(
  db: Db,
  dagId: string,
  uris: { consumer: readonly string[]; producer: readonly string[] },
): Promise<void> {
  await db.deleteFrom("dag_asset").where("dag_id", "=", dagId).execute();
  for (const role of ["consumer", "producer"] as const) {
    for (const uri of new Set(uris[role]))
      await db.insertInto("dag_asset").values({ dag_id: dagId, uri, role }).execute();
  }
}

export function listAssetLinks(db: Db): Promise<Row<"dag_asset">[]> {
  return db.selectFrom("dag_asset").selectAll().orderBy("uri").orderBy("dag_id").execute();
}

export function lastAssetEvent(db: Db, uri: string): Promise<Row<"asset_event"> | undefined> {
  return db
    .selectFrom("asset_event")
    .selectAll()
    .where("uri", "=", uri)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
}
