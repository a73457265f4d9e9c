import { resultOf, type StoredResult } from "@millrace/core/engine";
import type { Db } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { WHOLE_TASK } from "./instances.ts";
import { itemResults } from "./items.ts";

/** A task's value as stored: intact, and so not fit to be shown without masking. */
export async function readStoredResult(
  db: Db,
  run: number,
  taskId: string,
  mapIndex = WHOLE_TASK,
): Promise<StoredResult & { mapIndexes?: number[] }> {
  const {
    rows: [row],
  } = await cachedQuery(db, "readResult", { run, task_id: taskId, map_index: mapIndex }, (key) =>
    db
      .selectFrom("task_instance")
      .select(["state", "width", "result"])
      .where((eb) => eb.and(key)),
  );
  if (!row || row.state === "removed") return { state: "pending", value: null };
  let mapIndexes: number[] | undefined;
  const stored = await resultOf({ ...row, state: row.state }, async (state) => {
    const items = await itemResults(db, run, taskId, state);
    mapIndexes = items.map((item) => item.map_index);
    return items.map((item) => item.result);
  });
  return mapIndexes ? { ...stored, mapIndexes } : stored;
}
