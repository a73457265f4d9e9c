import type { Db, Row } from "../schema/tables.ts";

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

/** One key seals everything, so any sealed value shows which key that is. */
export async function anySealed(db: Db): Promise<string | undefined> {
  const row =
    (await db.selectFrom("connection").select("sealed").limit(1).executeTakeFirst()) ??
    (await db.selectFrom("variable").select("sealed").limit(1).executeTakeFirst());
  return row?.sealed;
}
