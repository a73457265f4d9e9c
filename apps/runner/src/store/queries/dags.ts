import type { Interval } from "@millrace/core/engine";
import type { Insertable, Updateable } from "kysely";
import { dagLock } from "../locks.ts";
import type { DagRow, Db, Tables } from "../schema/tables.ts";
import type { Tx } from "../store.ts";
import { inBatches } from "./batches.ts";
import { cachedWrite } from "./cached-query.ts";

export function findDag(db: Db, dagId: string): Promise<DagRow | undefined> {
  return db.selectFrom("dag").selectAll().where("dag_id", "=", dagId).executeTakeFirst();
}

export function listDags(db: Db): Promise<DagRow[]> {
  return db.selectFrom("dag").selectAll().orderBy("dag_id").execute();
}

/** A DAG with the bundle and the number of its latest version. */
export type DagSource = Pick<DagRow, "dag_id" | "file" | "status" | "vacancy"> & {
  bundle_hash: string;
  number: number;
};

function dagSources(db: Db) {
  return db
    .selectFrom("dag")
    .innerJoin("dag_version", "dag_version.id", "dag.version")
    .select(["dag.dag_id", "dag.file", "status", "vacancy", "bundle_hash", "number"]);
}

export function listDagSources(db: Db, dagIds: readonly string[]): Promise<DagSource[]> {
  return dagSources(db).where("dag.dag_id", "in", dagIds).execute();
}

/** Sets whether the runs of these files' DAGs wait for the files to be loaded again. */
export async function setAwaitsLoad(
  db: Db,
  paths: readonly string[],
  awaits: 0 | 1,
): Promise<void> {
  for (const batch of inBatches(paths)) {
    await db
      .updateTable("dag")
      .set({ awaits_load: awaits, check_at: 0 })
      .where("file", "in", batch)
      .where("awaits_load", "!=", awaits)
      .execute();
  }
}

export async function hasDeployedDags(db: Db): Promise<boolean> {
  return (await dagSources(db).where("number", ">", 0).limit(1).execute()).length > 0;
}

export async function insertDag(db: Db, dag: Insertable<Tables["dag"]>): Promise<void> {
  await db.insertInto("dag").values(dag).execute();
}

/** Counts the files with a DAG that falls due after `from` and by `to`. */
export async function countFilesDue(db: Db, from: number, to: number): Promise<number> {
  const { files } = await db
    .selectFrom("dag")
    .select((eb) => eb.fn.count("file").distinct().as("files"))
    .where("check_at", ">", from)
    .where("check_at", "<=", to)
    .executeTakeFirstOrThrow();
  return Number(files);
}

export async function updateDag(
  db: Db,
  dagId: string,
  fields: Updateable<Tables["dag"]>,
): Promise<void> {
  await cachedWrite(db, "updateDag", { dagId, fields }, ({ dagId, fields }) =>
    db.updateTable("dag").set(fields).where("dag_id", "=", dagId),
  );
}

/** Has the scheduler look at the DAG at once. Zero is due whatever the clock does. */
export async function markDagDue(tx: Tx, dagId: string): Promise<void> {
  await tx.lock([dagLock(dagId)]);
  await updateDag(tx.db, dagId, { check_at: 0 });
}

export function cursorOf({ last_start, last_end }: DagRow): Interval | null {
  return last_start === null || last_end === null ? null : { start: last_start, end: last_end };
}
