import type { Db, Row } from "../schema/tables.ts";

export async function readCheckpoint(
  db: Db,
  owner: string,
  key: string,
  now: number,
): Promise<string | undefined> {
  const row = await db
    .selectFrom("checkpoint")
    .select(["result", "expires_at"])
    .where((eb) => eb.and({ owner, key }))
    .executeTakeFirst();
  return row && (row.expires_at ?? Infinity) > now ? row.result : undefined;
}

/** Returns how many checkpoints the owner then has. */
export async function putCheckpoint(db: Db, row: Row<"checkpoint">): Promise<number> {
  await deleteCheckpoints(db, row.owner, row.key);
  await db.insertInto("checkpoint").values(row).execute();
  const { count } = await db
    .selectFrom("checkpoint")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("owner", "=", row.owner)
    .executeTakeFirstOrThrow();
  return count;
}

/** With no key, this deletes all of the owner's. */
export async function deleteCheckpoints(db: Db, owner: string, key?: string): Promise<void> {
  await db
    .deleteFrom("checkpoint")
    .where((eb) => eb.and(key === undefined ? { owner } : { owner, key }))
    .execute();
}
