import type { Graph, Link } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import { isFailure, isFinal, type TaskState } from "./states.ts";
import { statesAsParent, type TaskViews } from "./task-view.ts";
import { decideTrigger, type Verdict } from "./trigger-rules.ts";

interface Decider {
  /** Decides what becomes of the task if it is pending. */
  verdict(this: void, task: TaskManifest): Verdict;
  /** Call it after a task's view was replaced. */
  refresh(this: void, taskId: string): void;
}

/** Tells whether a parent has a say. */
type Counts = (parentId: string) => boolean;

/** Decides tasks whose parents are in `views`. Parents that many tasks share are looked at once. */
export function createDecider(graph: Graph, views: TaskViews, counts?: Counts): Decider {
  const known = new Map<Link, readonly TaskState[]>();
  const parentsIn = ({ parents }: Link): readonly string[] =>
    counts ? parents.filter(counts) : parents;
  const statesIn = (link: Link): readonly TaskState[] => {
    const states = known.get(link) ?? [
      ...new Set(parentsIn(link).flatMap((taskId) => statesAsParent(views.get(taskId)))),
    ];
    known.set(link, states);
    return states;
  };
  const byParents = (task: TaskManifest): Verdict => {
    const links = graph.linksAbove(task.id);
    const edges = links.filter(({ guard }) => !guard);
    const states =
      task.readsSucceeded.length > 0
        ? edges.flatMap(parentsIn).flatMap((parentId) => statesFor(task, parentId, views))
        : edges.flatMap(statesIn);
    const own = decideTrigger(task.triggerRule, states);
    if (edges.length === links.length) return own;
    const all = [
      ...links.flatMap((link) => (link.guard ? decideTrigger(link.guard, statesIn(link)) : [])),
      own,
    ];
    // A teardown ends last even if it does not run. Any other task ends as soon as its fate is clear.
    if (task.triggerRule === "all_done_setup_success" && all.includes("wait")) return "wait";
    return (
      all.find((one) => one !== "run" && one !== "wait") ?? (all.includes("wait") ? "wait" : "run")
    );
  };
  return {
    verdict: (task) => closedGate(graph, task, views, counts)?.verdict ?? byParents(task),
    refresh(taskId) {
      for (const link of graph.linksBelow(taskId)) known.delete(link);
    },
  };
}

export interface Decision {
  readonly verdict: Verdict;
  /** The parents that it waits for, or whose states decided against running it. */
  readonly because: readonly string[];
}

/** Decides one pending task, with the reason. `views` must hold its parents. */
export function decideTask(
  graph: Graph,
  task: TaskManifest,
  views: TaskViews,
  counts?: Counts,
): Decision {
  const gate = closedGate(graph, task, views, counts);
  if (gate) return gate;
  const verdict = createDecider(graph, views, counts).verdict(task);
  const parents = graph.parents([task.id]).filter((id) => counts?.(id) ?? true);
  const culprits = parents.filter((id) => statesFor(task, id, views).some(EXPLAINS[verdict]));
  return { verdict, because: culprits.length > 0 || verdict === "run" ? culprits : parents };
}

/**
 * For a task that reads only a map's succeeded items, the map succeeds by ending. That holds too if it
 * failed before it had items: the reader then fails on the missing value, so the run is not green.
 */
function statesFor(task: TaskManifest, parentId: string, views: TaskViews): readonly TaskState[] {
  const view = views.get(parentId);
  if (!task.readsSucceeded.includes(parentId)) return statesAsParent(view);
  if (view?.itemStates?.length) return [view.itemStates.every(isFinal) ? "success" : "running"];
  return view?.state === "failed" ? ["success"] : statesAsParent(view);
}

const EXPLAINS: Record<Verdict, (state: TaskState) => boolean> = {
  run: () => false,
  wait: (state) => !isFinal(state),
  skipped: (state) => state === "skipped",
  upstream_failed: isFailure,
};

/** A branch outranks the trigger rule, so even `always` waits for its choice. */
function closedGate(
  graph: Graph,
  task: TaskManifest,
  views: TaskViews,
  counts?: Counts,
): Decision | undefined {
  for (const { branch } of task.gates) {
    if (counts?.(branch) === false) continue;
    const { state = "pending", chosen } = views.get(branch) ?? {};
    if (!isFinal(state)) return { verdict: "wait", because: [branch] };
    const followed = chosen?.some((label) => graph.behindLabel(branch, label).has(task.id));
    if (state === "success" && !followed) return { verdict: "skipped", because: [branch] };
  }
  return undefined;
}
