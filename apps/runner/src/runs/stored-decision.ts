import {
  type Decision,
  decideItem,
  decideTask,
  decideUnexpanded,
  followsByItem,
  type Graph,
  type TaskManifest,
  type TaskViews,
} from "@millrace/core/engine";
import { readItemViews } from "../store/queries/group-items.ts";
import { WHOLE_TASK } from "../store/queries/instances.ts";
import type { Db } from "../store/schema/tables.ts";
import { readViews } from "./advance-run.ts";

interface StoredDecision extends Decision {
  /** Its parents as wholes, and those of their items that it follows. */
  readonly views: TaskViews;
  readonly items: TaskViews;
}

/** Decides one task or item by the states that its parents have now. */
export async function decideStored(
  db: Db,
  graph: Graph,
  run: number,
  task: TaskManifest,
  mapIndex: number,
): Promise<StoredDecision> {
  const { id, mappedGroup } = task;
  const parents = graph.parents([id]);
  const views = await readViews(
    db,
    run,
    mappedGroup === null ? parents : [mappedGroup, ...parents],
  );
  if (mappedGroup === null || mapIndex === WHOLE_TASK) {
    const decide = mappedGroup === null ? decideTask : decideUnexpanded;
    return { ...decide(graph, task, views), views, items: new Map() };
  }
  const inner = parents.filter((parentId) => followsByItem(graph, task, parentId));
  const found = await readItemViews(db, run, inner, [mapIndex]);
  const items = new Map(
    [...found].flatMap(([taskId, own]) => [...own.values()].map((item) => [taskId, item] as const)),
  );
  return { ...decideItem(graph, task, views, (taskId) => items.get(taskId)), views, items };
}
