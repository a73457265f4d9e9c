import type { Interval } from "@millrace/core/engine";
import { sql } from "kysely";
import type { Db, RunRow } from "../schema/tables.ts";
import { IS_UNTIMED_RUN } from "./asset-deliveries.ts";
import { WHOLE_TASK } from "./instances.ts";
import { sqlConstant } from "./sql-constant.ts";

/** Selects the runs that start in the span or reach into it. An empty span is one instant. */
function runsDuring(db: Db, dagId: string, { start, end }: Interval) {
  // The DAG's longest run bounds the search from below, so that it reads no history. The index of
  // lengths is partial, or SQLite would pick it for other searches by DAG.
  const earliest = sql<number>`${start} - coalesce((
    select max(interval_end - interval_start) from run
    where dag_id = ${dagId} and interval_end > interval_start), 0)`;
  return db
    .selectFrom("run")
    .where("run.dag_id", "=", dagId)
    .where("interval_start", ">=", earliest)
    .where("interval_start", "<", Math.max(end, start + 1))
    .where((eb) => eb.or([eb("interval_start", ">=", start), eb("interval_end", ">", start)]));
}

/** Those that start last come first, and then the newest. */
export function listRunsDuring(db: Db, dagId: string, span: Interval): Promise<RunRow[]> {
  return runsDuring(db, dagId, span)
    .selectAll()
    .orderBy("interval_start", "desc")
    .orderBy("id", "desc")
    .execute();
}

/** Lists those runs, each with the state of one of its tasks where it has that. */
export function runStatesDuring(db: Db, dagId: string, span: Interval, taskId = "") {
  return runsDuring(db, dagId, span)
    .leftJoin("task_instance as task", (join) =>
      join
        .onRef("task.run", "=", "run.id")
        .on("task.task_id", "=", taskId)
        .on("task.map_index", "=", sqlConstant(WHOLE_TASK)),
    )
    .select([
      "run.id",
      "run.type",
      "run.state",
      "run.started_at",
      "interval_start as start",
      sql<number>`case when ${IS_UNTIMED_RUN} then interval_start else interval_end end`.as("end"),
      "task.state as taskState",
    ])
    .orderBy("run.id")
    .execute();
}

/** Lists the queued and running runs that assets started. */
export async function openAssetRuns(db: Db, dagId: string): Promise<RunRow[]> {
  const inState = (state: "queued" | "running") =>
    db
      .selectFrom("run")
      .selectAll()
      .where("dag_id", "=", dagId)
      .where("state", "=", sqlConstant(state))
      .where("type", "=", "asset_triggered");
  return inState("queued").unionAll(inState("running")).execute();
}
