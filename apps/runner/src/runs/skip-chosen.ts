import { inBatches } from "../store/queries/batches.ts";
import { skipUnstarted } from "../store/queries/skips.ts";
import type { Version } from "../store/queries/versions.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { emitTaskState } from "./advance-run.ts";

/**
 * Skips the tasks that a branch named, where a DAG's branches choose so. Only tasks below it that
 * have not begun are skipped, whatever their trigger rules. Returns those that it may have changed.
 */
export async function skipChosen(
  tx: Tx,
  run: RunRow,
  { graph, manifest }: Version,
  branchId: string,
  chosen: readonly string[],
): Promise<string[]> {
  if (manifest.behaviours.branchChoice !== "tasksToSkip") return [];
  const below = graph.descendants([branchId]);
  const taskIds = chosen.filter((taskId) => below.has(taskId));
  for (const batch of inBatches(taskIds))
    for (const { task_id, map_index } of await skipUnstarted(tx.db, run.id, batch, tx.now))
      emitTaskState(tx, run, task_id, "skipped", map_index);
  return taskIds;
}
