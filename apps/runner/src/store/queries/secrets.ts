import { sql } from "kysely";
import type { Db, Row } from "../schema/tables.ts";
import { FIND_FINGERPRINT } from "../sealing/sealer.ts";

export function findConnection(db: Db, connId: string): Promise<Row<"connection"> | undefined> {
  return db.selectFrom("connection").selectAll().where("conn_id", "=", connId).executeTakeFirst();
}

export function listConnections(db: Db): Promise<Row<"connection">[]> {
  return db.selectFrom("connection").selectAll().orderBy("conn_id").execute();
}

export async function putConnection(db: Db, row: Row<"connection">): Promise<void> {
  await db
    .insertInto("connection")
    .values(row)
    .onConflict((conflict) => conflict.column("conn_id").doUpdateSet(row))
    .execute();
}

export async function deleteConnection(db: Db, connId: string): Promise<void> {
  await db.deleteFrom("connection").where("conn_id", "=", connId).execute();
}

export function findVariable(db: Db, key: string): Promise<Row<"variable"> | undefined> {
  return db.selectFrom("variable").selectAll().where("key", "=", key).executeTakeFirst();
}

/** Gives a variable's mark: whether it is secret, or null if its key and value decide. */
export function markOf(row: Row<"variable"> | undefined): boolean | null {
  return typeof row?.is_secret === "number" ? row.is_secret === 1 : null;
}

export function listVariables(db: Db): Promise<Row<"variable">[]> {
  return db.selectFrom("variable").selectAll().orderBy("key").execute();
}

export async function putVariable(db: Db, row: Row<"variable">): Promise<void> {
  await db
    .insertInto("variable")
    .values(row)
    .onConflict((conflict) => conflict.column("key").doUpdateSet(row))
    .execute();
}

export async function deleteVariable(db: Db, key: string): Promise<void> {
  await db.deleteFrom("variable").where("key", "=", key).execute();
}

/** Names the key that the store is sealed with, unless nothing is sealed yet. */
export async function storedFingerprint(db: Db): Promise<string | undefined> {
  const { rows } = await sql.raw<{ fingerprint: string | null }>(FIND_FINGERPRINT).execute(db);
  return rows[0]?.fingerprint ?? undefined;
}
