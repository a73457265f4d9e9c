import { limits, resultOf, type StoredResult } from "@millrace/core/engine";
import type { Db } from "../schema/tables.ts";
import { cachedQuery } from "./cached-query.ts";
import { WHOLE_TASK } from "./instances.ts";
import { measureItemResults, readItemResults } from "./item-results.ts";
import pLimit from "p-limit";

/** Several tasks may read one large map at once, and their copies must not pile up in this process. */
const oneLargeRead = pLimit(1);

/** Gives a task's value as it is stored, which is not fit to be shown without masking. */
export async function readStoredResult(db: Db, run: number, taskId: string): Promise<StoredResult> {
  const {
    rows: [row],
  } = await cachedQuery(db, "readResult", { run, task_id: taskId, map_index: WHOLE_TASK }, (key) =>
    db
      .selectFrom("task_instance")
      .select(["state", "width", "result"])
      .where((eb) => eb.and(key)),
  );
  if (!row || row.state === "removed") return { state: "pending", value: null };
  return resultOf(taskId, { ...row, state: row.state }, async () => {
    const { bytes } = await measureItemResults(db, run, taskId);
    const read = (): Promise<(string | null)[]> => readItemResults(db, run, taskId);
    return { bytes, read: bytes > limits.resultBytes ? () => oneLargeRead(read) : read };
  });
}
