import type { Db } from "../schema/tables.ts";
import { putSetting, readSetting } from "./settings.ts";

const KEY = "deployment";

export async function readDeployment<T>(db: Db): Promise<T | undefined> {
  const value = await readSetting(db, KEY);
  return value === undefined ? undefined : (JSON.parse(value) as T);
}

export function writeDeployment(db: Db, deployment: object): Promise<void> {
  return putSetting(db, KEY, JSON.stringify(deployment));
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
