import type { PreviousRun } from "@millrace/core/engine";
import type { Db } from "../schema/tables.ts";
import { sqlConstant } from "./sql-constant.ts";

/** Finds the successful run with the latest interval that starts before `start`. Tests do not count. */
export async function findPreviousSuccess(
  db: Db,
  dagId: string,
  start: number,
): Promise<PreviousRun | undefined> {
  const kept = await db
    .selectFrom("run")
    .select(["interval_start as intervalStart", "interval_end as intervalEnd", "run_id as runId"])
    .select(["started_at as startedAt", "ended_at as endedAt"])
    .where("dag_id", "=", dagId)
    .where("state", "=", sqlConstant("success"))
    .where("interval_start", "<", start)
    .where("type", "!=", "test")
    .orderBy("interval_start", "desc")
    .orderBy("id", "desc")
    .limit(sqlConstant(1))
    .executeTakeFirst();
  const cleaned = await db
    .selectFrom("interval_claim")
    .select(["interval_start as intervalStart", "interval_end as intervalEnd"])
    .where("dag_id", "=", dagId)
    .where("cleaned_state", "=", sqlConstant("success"))
    .where("run", "is", null)
    .where("interval_start", "<", start)
    .orderBy("interval_start", "desc")
    .limit(sqlConstant(1))
    .executeTakeFirst();
  return cleaned && cleaned.intervalStart > (kept?.intervalStart ?? -Infinity)
    ? { ...cleaned, runId: null, startedAt: null, endedAt: null }
    : kept;
}
