import { type Graph, type Indexes, unionOfIndexes } from "@millrace/core/engine";
import { type ClearScope, tasksToClear } from "../scheduling/clear-selection.ts";
import type { ItemFilter } from "../store/queries/instance-sets.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import type { Db } from "../store/schema/tables.ts";
import { indexesIn } from "./clear-in-groups.ts";
import { filterOf, itemsAfter } from "./redo-in-groups.ts";

/**
 * Adds to a clear of failed tasks those in its scope that went on without their values, and what
 * followed these. Otherwise the run would end green on a fallback whose task has now succeeded.
 */
export async function widenToFallbacks(
  db: Db,
  graph: Graph,
  rows: ReadonlyMap<string, InstanceRow>,
  scope: ClearScope,
  { tasks, items }: { tasks: string[]; items: Map<string, ItemFilter> },
): Promise<void> {
  const failed = new Set(tasks);
  const inScope = new Set(tasksToClear(graph, new Map(), { ...scope, onlyFailed: false }));
  const filters = new Map(items);
  const failedItems = async (taskId: string): Promise<Indexes> => {
    if (!failed.has(taskId)) return [];
    const filter = filters.get(taskId);
    return filter ? indexesIn(db, rows.get(taskId) as InstanceRow, filter) : "all";
  };

  const stale = new Map<string, Indexes>();
  for (const task of graph.tasks.values()) {
    const row = rows.get(task.id);
    if (!row || row.state === "pending" || !inScope.has(task.id)) continue;
    const missed = new Map<string, Indexes>();
    for (const taskId of task.fallsBackFor ?? []) missed.set(taskId, await failedItems(taskId));
    const after = unionOfIndexes([missed, stale].map((from) => itemsAfter(graph, task, from)));
    if (after.length === 0) continue;
    stale.set(task.id, after);
    if (!failed.has(task.id)) tasks.push(task.id);
    if (task.mappedGroup === null || !row.width) items.delete(task.id);
    else items.set(task.id, filterOf(unionOfIndexes([after, await failedItems(task.id)])));
  }
}
