// A clear or a mark reaches into a mapped group only along the items that it changed.
import {
  type ChangedItems,
  followsByItem,
  type Graph,
  type Indexes,
  setupsToRepeat,
  type TaskManifest,
  unionOfIndexes,
} from "@millrace/core/engine";
import { readItemViews } from "../store/queries/group-items.ts";
import type { ItemFilter } from "../store/queries/instance-sets.ts";
import type { InstanceRow } from "../store/queries/instances.ts";
import type { Db } from "../store/schema/tables.ts";

type Rows = ReadonlyMap<string, InstanceRow>;

export function filterOf(indexes: Indexes): ItemFilter {
  return indexes === "all" ? {} : { indexes };
}

/** The items of a task in a mapped group that lie straight after these changes. */
export function itemsAfter(graph: Graph, task: TaskManifest, changed: ChangedItems): Indexes {
  return unionOfIndexes(
    graph.parents([task.id]).map((parentId) => {
      const indexes = changed.get(parentId);
      return indexes?.length && !followsByItem(graph, task, parentId) ? "all" : indexes;
    }),
  );
}

/**
 * Finds the items that must be decided again once `changed` have been changed by hand: those that are
 * under way or ended without running, and the setups and teardowns that they or the `cleared` need.
 */
export async function itemsToRedo(
  db: Db,
  graph: Graph,
  rows: Rows,
  changed: ChangedItems,
  cleared: ChangedItems = new Map(),
): Promise<Map<string, Indexes>> {
  if (graph.mappedGroups.size === 0) return new Map();
  const unfinished = await unfinishedAfter(db, graph, rows, changed);
  const setups = await setupItemsToRepeat(db, graph, rows, merged(cleared, unfinished));
  return merged(unfinished, setups, await unfinishedAfter(db, graph, rows, setups));
}

/** A setup inside a mapped group is repeated item by item, so these are the others. */
export function setupsOfWholes({ setups, tasks }: Graph): Graph["setups"] {
  return setups.filter(({ id }) => !tasks.get(id)?.mappedGroup);
}

function merged(...changes: readonly ChangedItems[]): Map<string, Indexes> {
  const all = new Map<string, Indexes>();
  for (const [taskId, indexes] of changes.flatMap((one) => [...one]))
    all.set(taskId, unionOfIndexes([all.get(taskId), indexes]));
  return all;
}

async function unfinishedAfter(
  db: Db,
  graph: Graph,
  rows: Rows,
  changed: ChangedItems,
): Promise<ChangedItems> {
  const moved = new Map(changed);
  const found = new Map<string, number[]>();
  for (const task of graph.tasks.values()) {
    const row = rows.get(task.id);
    if (task.mappedGroup === null || !row?.width) continue;
    const after = itemsAfter(graph, task, moved);
    if (after.length === 0) continue;
    const items = (await readItemViews(db, row.run, [task.id], after)).get(task.id) ?? [];
    const stale = [...items].flatMap(([index, item]) =>
      item.hasOwnEnd || item.isUndecided ? [] : index,
    );
    if (stale.length === 0) continue;
    found.set(task.id, stale);
    moved.set(task.id, unionOfIndexes([moved.get(task.id), stale]));
  }
  return found;
}

async function setupItemsToRepeat(
  db: Db,
  graph: Graph,
  rows: Rows,
  rerun: ChangedItems,
): Promise<ChangedItems> {
  const found = new Map<string, number[]>();
  for (const [headId, members] of graph.mappedGroups) {
    const setups = graph.setups.filter(({ id }) => members.includes(id));
    const { run, width } = rows.get(headId) ?? {};
    if (setups.length === 0 || !run || !width) continue;
    const rerunAt = new Map<number, string[]>();
    for (const taskId of members) {
      const indexes = rerun.get(taskId) ?? [];
      for (const index of indexes === "all" ? Array(width).keys() : indexes)
        rerunAt.set(index, [...(rerunAt.get(index) ?? []), taskId]);
    }
    const needed = setups.flatMap(({ id, teardowns }) => [id, ...teardowns]);
    const items = await readItemViews(db, run, needed, [...rerunAt.keys()]);
    for (const [index, taskIds] of rerunAt) {
      const stateOf = (taskId: string) =>
        items.get(taskId)?.get(index)?.state ?? rows.get(taskId)?.state ?? "pending";
      for (const taskId of setupsToRepeat(setups, stateOf, taskIds)) {
        if (!members.includes(taskId) || !rows.get(taskId)?.width) continue;
        if (!found.has(taskId)) found.set(taskId, []);
        found.get(taskId)?.push(index);
      }
    }
  }
  return found;
}

/** Lists the tasks that still have items of a list which their group's head has lost. */
export function withoutHead(graph: Graph, rows: Rows): InstanceRow[] {
  return [...graph.mappedGroups].flatMap(([headId, members]) =>
    rows.get(headId)?.width === null
      ? members.flatMap((taskId) => rows.get(taskId) ?? []).filter(({ width }) => width !== null)
      : [],
  );
}

/** Tells whether a task's items mean something else in the other version, or wait for other tasks. */
export function changeInGroup(
  before: Graph,
  after: Graph,
  taskId: string,
): "items" | "parents" | undefined {
  const [old, task] = [before.tasks.get(taskId), after.tasks.get(taskId)];
  if (!old || !task) return undefined;
  if (old.mappedGroup !== task.mappedGroup || (old.kind === "group") !== (task.kind === "group"))
    return "items";
  if (task.mappedGroup === null) return undefined;
  const wiringOf = (graph: Graph, { triggerRule, gates, readsSucceeded }: TaskManifest): string =>
    JSON.stringify([triggerRule, gates, readsSucceeded, graph.parents([taskId])]);
  return wiringOf(before, old) === wiringOf(after, task) ? undefined : "parents";
}
