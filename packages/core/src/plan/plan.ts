import type { Graph } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import { type FinalTaskState, isFinal, type TaskState } from "./states.ts";
import { decideTrigger, type Verdict } from "./trigger-rules.ts";

/** What the planner needs to know of one task in one run. */
export interface TaskView {
  readonly state: TaskState;
  /** For an expanded task, the states that occur among its instances. Each counts as a parent. */
  readonly instanceStates?: readonly TaskState[];
  /** The labels that a branch chose. */
  readonly chosen?: readonly string[] | null;
}
type TaskViews = ReadonlyMap<string, TaskView>;

interface Decision {
  readonly verdict: Verdict;
  /** The parents that it waits for, or whose states decided against running it. */
  readonly because: readonly string[];
}

/** Decides a pending task. `views` must hold its parents. */
export function decideTask(graph: Graph, task: TaskManifest, views: TaskViews): Decision {
  const statesOf = (taskId: string): readonly TaskState[] => {
    const { state = "pending", instanceStates = [] } = views.get(taskId) ?? {};
    return instanceStates.length > 0 ? instanceStates : [state];
  };

  // A branch outranks the trigger rule, so even `always` waits for its choice.
  for (const { branch } of task.gates) {
    const { state = "pending", chosen } = views.get(branch) ?? {};
    if (!isFinal(state)) return { verdict: "wait", because: [branch] };
    const followed = chosen?.some((label) => graph.behindLabel(branch, label).has(task.id));
    if (state === "success" && !followed) return { verdict: "skipped", because: [branch] };
  }

  const verdict = decideTrigger(task.triggerRule, task.upstream.flatMap(statesOf));
  const culprits = task.upstream.filter((parent) => statesOf(parent).some(EXPLAINS[verdict]));
  return { verdict, because: culprits.length > 0 || verdict === "run" ? culprits : task.upstream };
}

const EXPLAINS: Record<Verdict, (state: TaskState) => boolean> = {
  run: () => false,
  wait: (state) => !isFinal(state),
  skipped: (state) => state === "skipped",
  upstream_failed: (state) => state === "failed" || state === "upstream_failed",
};

interface PlannedChange {
  readonly taskId: string;
  readonly to: "scheduled" | "skipped" | "upstream_failed";
}

/**
 * What follows for the `candidates`, and for the tasks below those that will not run. It asks
 * `read` only for the tasks that it must look at, so a step costs little in a large DAG.
 */
export async function planTasks(
  graph: Graph,
  candidates: Iterable<string>,
  read: (taskIds: readonly string[]) => TaskViews | Promise<TaskViews>,
): Promise<PlannedChange[]> {
  const views = new Map<string, TaskView>();
  const changes: PlannedChange[] = [];
  let frontier = new Set(candidates);

  while (frontier.size > 0) {
    const needed = new Set([...frontier].flatMap((taskId) => [taskId, ...graph.parents(taskId)]));
    const unread = [...needed].filter((taskId) => !views.has(taskId));
    if (unread.length > 0) for (const [id, view] of await read(unread)) views.set(id, view);

    const next = new Set<string>();
    for (const taskId of frontier) {
      const task = graph.tasks.get(taskId);
      if (!task || views.get(taskId)?.state !== "pending") continue;
      const { verdict } = decideTask(graph, task, views);
      if (verdict === "wait") continue;
      const to = verdict === "run" ? "scheduled" : verdict;
      views.set(taskId, { state: to });
      changes.push({ taskId, to });
      if (verdict !== "run") for (const child of graph.children(taskId)) next.add(child);
    }
    frontier = next;
  }
  return changes;
}

/** The state of a mapped task as a whole. With no instances it has succeeded. */
export function mappedState(instanceStates: readonly TaskState[]): "running" | FinalTaskState {
  if (!instanceStates.every(isFinal)) return "running";
  if (instanceStates.some(EXPLAINS.upstream_failed)) return "failed";
  return instanceStates.length > 0 && !instanceStates.includes("success") ? "skipped" : "success";
}

/** Once every task has ended, the leaves alone decide the run. */
export function runOutcome(leafStates: readonly TaskState[]): "success" | "failed" {
  return leafStates.some(EXPLAINS.upstream_failed) ? "failed" : "success";
}
