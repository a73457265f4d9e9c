import { followsByItem } from "@millrace/core/engine";
import type { Attempt } from "../execution/attempt.ts";
import { WHOLE_TASK } from "../store/queries/instances.ts";
import type { TryKey } from "../store/queries/tries.ts";
import type { Reader } from "../store/store.ts";

/** The result of a task that succeeded in this very step. */
export interface FreshResult {
  readonly key: TryKey;
  readonly encoded: string;
}

/** A task may never read a result, so only a small one is sent unasked. */
const MAX_LENGTH = 4096;

/** Sends each attempt the fresh results of its parents, which spares most hops a query. */
export async function withFreshResults(
  reader: Reader,
  attempts: readonly Attempt[],
  fresh: readonly FreshResult[],
): Promise<readonly Attempt[]> {
  const small = fresh.filter(({ encoded }) => encoded.length <= MAX_LENGTH);
  if (small.length === 0) return attempts;
  const sent: Attempt[] = [];
  for (const attempt of attempts) {
    const { run, task_id, map_index } = attempt.key;
    const { graph } = await reader.version(attempt.version);
    const task = graph.tasks.get(task_id);
    const isRead = (key: TryKey): boolean =>
      task !== undefined &&
      task.upstream.includes(key.task_id) &&
      key.map_index === (followsByItem(graph, task, key.task_id) ? map_index : WHOLE_TASK);
    const results = small
      .filter(({ key }) => key.run === run && isRead(key))
      .map(({ key, encoded }) => [key.task_id, encoded] as const);
    sent.push(results.length > 0 ? { ...attempt, results } : attempt);
  }
  return sent;
}
