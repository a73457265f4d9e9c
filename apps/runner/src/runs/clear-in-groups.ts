// Which items of mapped groups a clear takes.
import { type Graph, type Indexes, isFailure, unionOfIndexes } from "@millrace/core/engine";
import { statesToClear } from "../scheduling/clear-selection.ts";
import { type ItemFilter, statesInSet } from "../store/queries/instance-sets.ts";
import { type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import { itemStates } from "../store/queries/items.ts";
import type { Db } from "../store/schema/tables.ts";
import type { ClearRequest } from "./clear-plan.ts";
import { filterOf, itemsAfter, itemsToRedo } from "./redo-in-groups.ts";

type Rows = ReadonlyMap<string, InstanceRow>;

/**
 * Naming a mapped group names its tasks. If only some of its items failed, it names the tasks that
 * they failed in and keeps its list, as a map does.
 */
export async function withGroupsNamed(
  db: Db,
  graph: Graph,
  rows: Rows,
  request: ClearRequest,
): Promise<ClearRequest> {
  if (!request.taskIds?.some((taskId) => graph.mappedGroups.has(taskId))) return request;
  const takesFailed =
    !request.allItems && !statesToClear(request) && (request.mapIndex ?? WHOLE_TASK) === WHOLE_TASK;
  const taskIds: string[] = [];
  for (const taskId of request.taskIds) {
    const members = graph.mappedGroups.get(taskId) ?? [];
    const failing = new Map<string, readonly number[]>();
    for (const row of takesFailed ? members.flatMap((id) => rows.get(id) ?? []) : []) {
      const failed = row.width ? await indexesIn(db, row, { states: FAILURES }) : [];
      if (failed.length > 0) failing.set(row.task_id, failed);
    }
    const failedItems = new Set([...failing.values()].flat()).size;
    const isPartlyFailed = failedItems > 0 && failedItems !== rows.get(taskId)?.width;
    taskIds.push(...(isPartlyFailed ? failing.keys() : [taskId, ...members]));
  }
  return { ...request, taskIds };
}

const FAILURES = statesToClear({ onlyFailed: true });

/**
 * Gives the items that a clear reaches in each task of a mapped group, whatever their states. Below a
 * named item, those are only the items with its index.
 */
export async function reachInGroups(
  db: Db,
  graph: Graph,
  rows: Rows,
  request: ClearRequest,
): Promise<Map<string, Indexes>> {
  const reach = new Map<string, Indexes>();
  if (graph.mappedGroups.size === 0) return reach;
  const named = new Set(request.taskIds);
  const above = request.upstream ? graph.ancestors(named) : new Set();
  for (const task of graph.tasks.values()) {
    const { id, mappedGroup, kind } = task;
    const row = mappedGroup !== null || kind === "group" ? rows.get(id) : undefined;
    let own: Indexes = !request.taskIds || above.has(id) ? "all" : [];
    if (own !== "all" && named.has(id))
      own = row?.width ? await namedItems(db, row, request) : "all";
    const indexes = unionOfIndexes([own, request.downstream ? itemsAfter(graph, task, reach) : []]);
    if (indexes.length > 0) reach.set(id, indexes);
  }
  return reach;
}

async function namedItems(db: Db, whole: InstanceRow, request: ClearRequest): Promise<Indexes> {
  const { mapIndex = WHOLE_TASK } = request;
  if (mapIndex !== WHOLE_TASK) return [mapIndex];
  if (request.allItems || statesToClear(request)) return "all";
  const found = await itemStates(db, whole.run, whole.task_id);
  const isPartlyFailed = found.some(isFailure) && !found.every(isFailure);
  return isPartlyFailed ? indexesIn(db, whole, { states: FAILURES }) : "all";
}

/**
 * Adds to a clear what must start over with it in mapped groups: the unfinished items after the cleared
 * ones, and all tasks of a group that gets a new list.
 */
export async function widenInGroups(
  db: Db,
  graph: Graph,
  rows: Rows,
  { tasks, items }: { tasks: string[]; items: Map<string, ItemFilter> },
  reopenedBy: (taskIds: readonly string[]) => string[],
): Promise<void> {
  if (graph.mappedGroups.size === 0) return;
  const changed = new Map<string, Indexes>(
    [...tasks, ...reopenedBy(tasks)].map((taskId) => [taskId, "all"]),
  );
  for (const [taskId, filter] of items) {
    const row = rows.get(taskId) as InstanceRow;
    const indexes = filter.states ? await indexesIn(db, row, filter) : filter.indexes;
    if (indexes?.length) changed.set(taskId, indexes);
  }
  const add = (taskId: string): unknown => changed.has(taskId) || tasks.push(taskId);
  for (const [taskId, indexes] of await itemsToRedo(db, graph, rows, changed, changed)) {
    const own = items.get(taskId);
    if (changed.has(taskId) && !own) continue;
    const cleared = own ? await indexesIn(db, rows.get(taskId) as InstanceRow, own) : [];
    add(taskId);
    items.set(taskId, filterOf(unionOfIndexes([cleared, indexes])));
  }
  for (const [headId, members] of graph.mappedGroups) {
    if (!tasks.includes(headId) || items.has(headId)) continue;
    for (const taskId of members)
      if (rows.get(taskId)?.width != null && !items.delete(taskId)) add(taskId);
  }
}

/** Lists the items that pass the filter. */
export async function indexesIn(
  db: Db,
  { run, task_id }: InstanceRow,
  filter: ItemFilter,
): Promise<number[]> {
  const items = await statesInSet(db, { ...filter, run, itemsOf: task_id });
  return items.map(({ map_index }) => map_index);
}
