import type { Db } from "../schema/tables.ts";

const KEY = "deployment";

export async function readDeployment<T>(db: Db): Promise<T | undefined> {
  const row = await db
    .selectFrom("setting")
    .select("value")
    .where("key", "=", KEY)
    .executeTakeFirst();
  return row && (JSON.parse(row.value) as T);
}

export async function writeDeployment(db: Db, deployment: object): Promise<void> {
  const value = JSON.stringify(deployment);
  await db
    .insertInto("setting")
    .values({ key: KEY, value })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
    .execute();
}

/** Tells whether a scheduler has ever worked on this database, as far as its rows show. */
export async function hasScheduledAnything(db: Db): Promise<boolean> {
  const traces = [
    db.selectFrom("process").select("id").where("role", "=", "scheduler").limit(1),
    db.selectFrom("dag").select("dag_id").where("last_end", "is not", null).limit(1),
    db
      .selectFrom("run")
      .select("id")
      .where("type", "!=", "test")
      .where("started_at", "is not", null)
      .limit(1),
  ];
  for (const trace of traces) if (await trace.executeTakeFirst()) return true;
  return false;
}
