import { MillraceError } from "@millrace/core";
import { describeSpans } from "@millrace/core/engine";
import { readProgress } from "../runs/read-progress.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import { listTries } from "../store/queries/tries.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import { atTime, type Reason } from "./reasons.ts";

/** Names the time that a `waitForTask` still waits for. It gives nothing for any other sensor. */
export async function whyOtherDag(
  reader: Reader,
  subject: string,
  run: RunRow,
  row: InstanceRow,
): Promise<Reason | undefined> {
  const task = (await reader.version(run.version)).graph.tasks.get(row.task_id);
  if (task?.operator !== "waitForTask") return undefined;
  const options = (await listTries(reader.db, row)).at(-1)?.rendered ?? "{}";
  const { dagId, taskId, date } = JSON.parse(options) as Record<string, string | undefined>;
  if (dagId === undefined) return undefined;
  const during = date ?? { start: run.interval_start, end: run.interval_end };
  // The stored options are masked, so they may name nothing.
  const progress = await readProgress(
    reader,
    { dagId, taskId, during },
    run.test_owner !== null,
  ).catch((error: unknown) => (MillraceError.is(error) ? undefined : Promise.reject(error)));
  if (progress?.state !== "waiting") return undefined;
  const awaited = taskId === undefined ? `DAG "${dagId}"` : `task "${taskId}" of DAG "${dagId}"`;
  const first = atTime(progress.spans[0]?.start ?? run.interval_start, Infinity);
  return {
    kind: row.state,
    text: `${subject} waits for ${awaited} to succeed for ${describeSpans(progress.spans)}`,
    remedy: { words: "see why it has not with", command: `millrace why ${dagId} ${first}` },
  };
}
