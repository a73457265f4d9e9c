import { createDecider } from "./decide.ts";
import type { Graph, Link } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import { type FinalTaskState, isFinal, type TaskState } from "./states.ts";
import type { TaskView, TaskViews } from "./task-view.ts";
import type { Verdict } from "./trigger-rules.ts";
import {
  changedLinks,
  decidesNothing,
  hasOpenTask,
  isWide,
  type LinkSamples,
  sampleOf,
} from "./wide-links.ts";

export interface Plan {
  /** Maps that have ended, tasks that are ready, and tasks that will not run. */
  readonly changes: readonly { taskId: string; to: "scheduled" | FinalTaskState }[];
  /** These changed maps still have open items. */
  readonly openMaps: readonly string[];
}

/** Decides a ready task that also looks at other runs, through `latestOnly` or `dependsOnPast`. */
export type DecideByOtherRuns = (task: TaskManifest) => Verdict | Promise<Verdict>;

interface Planning {
  readonly graph: Graph;
  readonly samples: LinkSamples;
  readonly views: Map<string, TaskView>;
  /** Puts these tasks into `views`, unless they are there. */
  load(this: void, taskIds: readonly string[]): Promise<void>;
}

/**
 * Plans what follows in a run once the states or items of the `changed` tasks have changed. Pass
 * all that changed since the last plan, or "all" to look at every task. It asks `read` only for the
 * tasks that it must look at, so a plan costs little in a large DAG.
 */
export async function planRun(
  graph: Graph,
  changed: Iterable<string> | "all",
  read: (taskIds: readonly string[]) => TaskViews | Promise<TaskViews>,
  samples: LinkSamples,
  byOtherRuns: DecideByOtherRuns = () => "run",
): Promise<Plan> {
  const views = new Map<string, TaskView>();
  const load = async (taskIds: readonly string[]): Promise<void> => {
    const unread = [...new Set(taskIds)].filter((taskId) => !views.has(taskId));
    if (unread.length > 0) for (const [taskId, view] of await read(unread)) views.set(taskId, view);
  };
  const planning = { graph, samples, views, load };
  const taskIds = [...(changed === "all" ? graph.tasks.keys() : changed)];

  const changes: Plan["changes"][number][] = [];
  const openMaps: string[] = [];
  // A run that moved to another version may hold the items of a task that is mapped no more.
  await load(taskIds.filter((taskId) => changed === "all" || graph.tasks.get(taskId)?.mapped));
  for (const [taskId, view] of views) {
    if (view.state !== "running" || !view.itemStates) continue;
    const to = view.itemStates.length > 0 ? mapState(view.itemStates) : graph.emptyMap;
    views.set(taskId, { ...view, state: to });
    if (to === "running") openMaps.push(taskId);
    else changes.push({ taskId, to });
  }

  const { verdict, refresh } = createDecider(graph, views);
  let candidates = changed === "all" ? taskIds : await affectedBy(planning, taskIds);
  while (candidates.length > 0) {
    const stopped: string[] = [];
    for (const taskId of await loadPending(planning, candidates)) {
      const task = graph.tasks.get(taskId);
      let decided = task ? verdict(task) : "wait";
      if (decided === "run" && (task?.latestOnly || task?.dependsOnPast))
        decided = await byOtherRuns(task);
      if (decided === "wait") continue;
      const to = decided === "run" ? "scheduled" : decided;
      views.set(taskId, { state: to });
      changes.push({ taskId, to });
      if (to === "scheduled") continue;
      refresh(taskId);
      stopped.push(taskId);
    }
    candidates = graph.children(stopped);
  }
  return { changes, openMaps };
}

/** The state of a mapped task as a whole. */
function mapState(itemStates: readonly TaskState[]): "running" | FinalTaskState {
  if (!itemStates.every(isFinal)) return "running";
  const worst = (["failed", "upstream_failed", "success"] as const).find((state) =>
    itemStates.includes(state),
  );
  return worst ?? "skipped";
}

/** Lists the children of the changed tasks, except those that are sure to be still waiting. */
async function affectedBy(planning: Planning, changed: readonly string[]): Promise<string[]> {
  const { graph, samples, views, load } = planning;
  const sample = (link: Link): readonly string[] => samples.get(link) ?? [];
  const affected = new Set(changed.flatMap(graph.gatedBy));
  const links = changedLinks(graph, changed);
  const hasSamples = samples.size > 0;
  if (hasSamples) await load([...changed, ...[...links.keys()].flatMap(sample)]);

  for (const [link, parents] of links) {
    const isQuiet =
      parents.every((taskId) => views.has(taskId)) &&
      decidesNothing(link, parents, sample(link), views);
    if (isQuiet && hasOpenTask([...parents, ...sample(link)], views)) continue;
    if (isWide(link)) await resample(planning, [link]);
    // A child may also be held back by another link, such as that from the group before its own.
    const others = isQuiet && hasSamples ? new Set(link.children.flatMap(graph.linksAbove)) : [];
    await load([...others].flatMap(sample));
    const open = new Set([...others].filter((other) => hasOpenTask(sample(other), views)));
    for (const child of link.children)
      if (!graph.linksAbove(child).some((other) => open.has(other))) affected.add(child);
  }
  return [...affected];
}

/** Returns the pending tasks among these, and loads their parents. */
async function loadPending(planning: Planning, given: readonly string[]): Promise<string[]> {
  const { graph, views, load } = planning;
  // The tasks of a mapped group are decided item by item.
  const taskIds = given.filter((taskId) => !graph.tasks.get(taskId)?.mappedGroup);
  const linksAbove = (ids: readonly string[]): Link[] => [
    ...new Set(ids.flatMap(graph.linksAbove)),
  ];
  // Narrow links are read along with the tasks, which saves most plans a second query.
  const narrow = linksAbove(taskIds).filter((link) => !isWide(link));
  await load([...taskIds, ...narrow.flatMap((link) => link.parents)]);
  const pending = taskIds.filter((taskId) => views.get(taskId)?.state === "pending");
  await resample(planning, linksAbove(pending).filter(isWide));
  return pending;
}

async function resample({ samples, views, load }: Planning, links: readonly Link[]): Promise<void> {
  await load(links.flatMap((link) => link.parents));
  for (const link of links) samples.set(link, sampleOf(link, views));
}
