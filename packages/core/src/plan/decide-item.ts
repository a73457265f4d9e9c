import { type Decision, decideTask } from "./decide.ts";
import type { Graph } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import { isFailure, isFinal } from "./states.ts";
import type { TaskView, TaskViews } from "./task-view.ts";

/** Tells whether each item of the task follows the item of `parentId` that has its index. */
export function followsByItem(graph: Graph, task: TaskManifest, parentId: string): boolean {
  const { mappedGroup } = task;
  return (
    mappedGroup !== null &&
    (parentId === mappedGroup || graph.tasks.get(parentId)?.mappedGroup === mappedGroup)
  );
}

/**
 * Decides one item of a task in a mapped group. `views` holds the task's parents as wholes, and
 * `itemOf` gives a parent's item with the same index, if it has one.
 */
export function decideItem(
  graph: Graph,
  task: TaskManifest,
  views: TaskViews,
  itemOf: (taskId: string) => TaskView | undefined,
): Decision {
  const seen = new Map(
    graph.parents([task.id]).map((parentId) => {
      const item = followsByItem(graph, task, parentId) ? itemOf(parentId) : undefined;
      return [parentId, item ?? onceEnded(views.get(parentId))];
    }),
  );
  // The head is no parent to a trigger rule: without its input, an item cannot run at all.
  const head = task.mappedGroup as string;
  const input = seen.get(head)?.state ?? "success";
  if (input !== "success") return { verdict: withoutInput(input), because: [head] };
  return decideTask(graph, task, seen, (parentId) => parentId !== head);
}

/**
 * Decides a task of a mapped group that has no items, where "run" means that it becomes a map.
 * `views` holds its parents and the group's head.
 */
export function decideUnexpanded(graph: Graph, task: TaskManifest, views: TaskViews): Decision {
  const head = task.mappedGroup as string;
  const { state = "pending", itemStates } = views.get(head) ?? {};
  if (isFinal(state) && itemStates?.length) return { verdict: "run", because: [] };
  if (state !== "success" || !itemStates) return { verdict: withoutInput(state), because: [head] };

  // With an empty list, only what went wrong outside the group can keep the task from succeeding.
  const counts = (parentId: string): boolean =>
    !followsByItem(graph, task, parentId) || views.get(parentId)?.state !== "success";
  const ended = new Map(graph.parents([task.id]).map((id) => [id, onceEnded(views.get(id))]));
  return decideTask(graph, task, ended, counts);
}

/** A head that was marked as a success has no list, which skips its group. */
function withoutInput(head: TaskView["state"]): Decision["verdict"] {
  if (!isFinal(head)) return "wait";
  return isFailure(head) ? "upstream_failed" : "skipped";
}

/** A map outside the group counts only once it has ended, or each of its items would stir all ours. */
function onceEnded(view: TaskView | undefined): TaskView {
  return view && isFinal(view.state) ? view : { state: view?.state ?? "pending" };
}
