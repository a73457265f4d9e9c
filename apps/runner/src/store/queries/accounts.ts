import type { Insertable, Updateable } from "kysely";
import type { Db, Row, Tables } from "../schema/tables.ts";

export type AccountRow = Row<"account">;
export type TokenRow = Row<"token">;

export function findAccount(db: Db, username: string): Promise<AccountRow | undefined> {
  return db.selectFrom("account").selectAll().where("username", "=", username).executeTakeFirst();
}

export function listAccounts(db: Db): Promise<AccountRow[]> {
  return db.selectFrom("account").selectAll().orderBy("username").execute();
}

export async function insertAccount(db: Db, row: AccountRow): Promise<void> {
  await db.insertInto("account").values(row).execute();
}

export async function updateAccount(
  db: Db,
  username: string,
  fields: Updateable<Tables["account"]>,
): Promise<void> {
  await db.updateTable("account").set(fields).where("username", "=", username).execute();
}

/** This also deletes the account's tokens. */
export async function deleteAccount(db: Db, username: string): Promise<void> {
  await db.deleteFrom("account").where("username", "=", username).execute();
}

export function insertToken(db: Db, row: Insertable<Tables["token"]>): Promise<TokenRow> {
  return db.insertInto("token").values(row).returningAll().executeTakeFirstOrThrow();
}

export function findToken(
  db: Db,
  hash: string,
): Promise<(TokenRow & Pick<AccountRow, "role">) | undefined> {
  return db
    .selectFrom("token")
    .innerJoin("account", "account.username", "token.username")
    .selectAll("token")
    .select("account.role")
    .where("hash", "=", hash)
    .executeTakeFirst();
}

/** Lists one user's API tokens, or everyone's, newest first. */
export function listApiTokens(db: Db, username?: string): Promise<TokenRow[]> {
  const all = db.selectFrom("token").selectAll().where("kind", "=", "api").orderBy("id", "desc");
  return (username === undefined ? all : all.where("username", "=", username)).execute();
}

export async function deleteToken(db: Db, id: number): Promise<void> {
  await db.deleteFrom("token").where("id", "=", id).execute();
}

export async function deleteExpiredTokens(db: Db, now: number): Promise<void> {
  await db.deleteFrom("token").where("expires_at", "<=", now).execute();
}

/** Deletes the user's sessions and sign-in links, except the one with this id. */
export async function deleteSessions(db: Db, username: string, exceptId = 0): Promise<void> {
  await db
    .deleteFrom("token")
    .where("username", "=", username)
    .where("kind", "!=", "api")
    .where("id", "!=", exceptId)
    .execute();
}
