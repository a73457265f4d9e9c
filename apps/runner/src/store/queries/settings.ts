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
  return (
    await db.selectFrom("setting").select("value").where("key", "=", key).executeTakeFirstOrThrow()
  ).value;
}
