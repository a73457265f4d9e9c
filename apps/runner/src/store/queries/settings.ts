import { randomBytes } from "node:crypto";
import type { Db } from "../schema/tables.ts";

/** The id is made at its first use, and is the same for all processes that share the database. */
export async function installationId(db: Db): Promise<string> {
  const key = "installation_id";
  await db
    .insertInto("setting")
    .values({ key, value: `millrace-${randomBytes(6).toString("hex")}` })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await readSetting(db, key)) as string;
}

export async function readSetting(db: Db, key: string): Promise<string | undefined> {
  const row = await db
    .selectFrom("setting")
    .select("value")
    .where("key", "=", key)
    .executeTakeFirst();
  return row?.value;
}

export async function putSetting(db: Db, key: string, value: string): Promise<void> {
  await db
    .insertInto("setting")
    .values({ key, value })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
    .execute();
}
