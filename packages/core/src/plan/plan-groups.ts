// A mapped group is a head, whose items hold the inputs, and tasks that each have one item for each
// of the head's. When an item ends, only the items with its index are looked at.
import { decideItem, decideUnexpanded, followsByItem } from "./decide-item.ts";
import type { Graph } from "./graph.ts";
import type { TaskManifest } from "./manifest.ts";
import { type DecideByOtherRuns, type Plan, planRun } from "./plan.ts";
import { type FinalTaskState, isFinal } from "./states.ts";
import { type TaskView, type TaskViews } from "./task-view.ts";
import type { Verdict } from "./trigger-rules.ts";
import type { LinkSamples } from "./wide-links.ts";

/** Some of a task's items by their indexes, or all of them. */
export type Indexes = readonly number[] | "all";

export function unionOfIndexes(lists: readonly (Indexes | undefined)[]): Indexes {
  return lists.includes("all")
    ? "all"
    : [...new Set((lists as (number[] | undefined)[]).flatMap((list) => list ?? []))];
}

/** The items that changed, by task. A changed task that is not listed may have changed in all. */
export type ChangedItems = ReadonlyMap<string, Indexes>;

export interface ItemView extends TaskView {
  /** It is pending, and not yet known to be ready. */
  readonly isUndecided: boolean;
}

type ReadViews = (taskIds: readonly string[]) => TaskViews | Promise<TaskViews>;

/** The items of one run's mapped groups, as the store or `runDag` keeps them. */
export interface GroupItems {
  /** Tells whether items are still being written by batches. The run is planned anew after the last. */
  areChanging(): Promise<boolean>;
  /** Gives these items of each of these tasks, by task and index. */
  read(
    taskIds: readonly string[],
    indexes: Indexes,
  ): Promise<ReadonlyMap<string, ReadonlyMap<number, ItemView>>>;
  /** Makes a pending task a running map, with an undecided item for each of its head's. */
  expand(taskId: string, headId: string): Promise<void>;
  /** Decides those of these items that are undecided. */
  decide(taskId: string, indexes: Indexes, to: "ready" | FinalTaskState): Promise<void>;
}

interface Groups {
  readonly graph: Graph;
  readonly items: GroupItems;
  readonly read: ReadViews;
  readonly samples: LinkSamples;
  readonly byOtherRuns?: DecideByOtherRuns;
  readonly changedItems?: ChangedItems;
}

/**
 * Plans a run that may have mapped groups. It decides their items as it goes, and leaves whole tasks
 * to `planRun`. Each can give the other more to do.
 */
export async function planWithGroups(
  groups: Groups,
  changed: Iterable<string> | "all",
): Promise<Plan> {
  const { graph, samples, byOtherRuns } = groups;
  if (graph.mappedGroups.size === 0)
    return planRun(graph, changed, groups.read, samples, byOtherRuns);

  // The caller stores the plan afterwards, so later rounds must see it laid over the store.
  const planned = new Map<string, Plan["changes"][number]>();
  const read: ReadViews = async (taskIds) => {
    const views = new Map(await groups.read(taskIds));
    for (const [taskId, view] of views)
      views.set(taskId, { ...view, state: planned.get(taskId)?.to ?? view.state });
    return views;
  };
  const openMaps = new Set<string>();
  const round: Round = { ...groups, read, planned, openMaps };

  let taskIds = [...(changed === "all" ? graph.tasks.keys() : changed)];
  let moved = new Map(taskIds.map((id) => [id, groups.changedItems?.get(id) ?? ("all" as const)]));
  for (let isFirst = true; isFirst || moved.size > 0; isFirst = false) {
    const touched = await planItems(round, moved);
    const plan = await planRun(
      graph,
      isFirst && changed === "all" ? changed : new Set([...taskIds, ...touched]),
      read,
      samples,
      byOtherRuns,
    );
    for (const change of plan.changes) planned.set(change.taskId, change);
    for (const taskId of plan.openMaps) openMaps.add(taskId);
    taskIds = [];
    moved = await movedBy(round, plan);
  }
  return {
    changes: [...planned.values()],
    openMaps: [...openMaps].filter((taskId) => !planned.has(taskId)),
  };
}

interface Round extends Groups {
  readonly planned: Map<string, Plan["changes"][number]>;
  readonly openMaps: Set<string>;
}

/** The tasks that the plan ended. Where the items of one have been followed up, none is listed. */
async function movedBy({ graph, read }: Round, { changes }: Plan): Promise<Map<string, Indexes>> {
  const ended = changes.flatMap(({ taskId, to }) => (to === "scheduled" ? [] : taskId));
  const members = await read(ended.filter((taskId) => graph.tasks.get(taskId)?.mappedGroup));
  return new Map(
    ended.map((taskId) => [taskId, members.get(taskId)?.itemStates?.length ? [] : "all"]),
  );
}

/** Decides all that follows in groups from these changes. Returns the tasks whose view it changed. */
async function planItems(round: Round, moved: ReadonlyMap<string, Indexes>): Promise<Set<string>> {
  const { graph, items, read } = round;
  const touched = new Set<string>();
  const due = new Map<string, Indexes>();
  const lookAt = (taskId: string, indexes: Indexes): void => {
    if (indexes.length > 0) due.set(taskId, unionOfIndexes([due.get(taskId), indexes]));
  };
  const followUp = async (taskId: string, indexes: Indexes): Promise<void> => {
    let hasEnded: boolean | undefined;
    for (const child of graph.children([taskId])) {
      const task = graph.tasks.get(child) as TaskManifest;
      if (task.mappedGroup === null || taskId === task.mappedGroup) continue;
      if (followsByItem(graph, task, taskId)) lookAt(child, indexes);
      else if ((hasEnded ??= isFinal((await read([taskId])).get(taskId)?.state ?? "pending")))
        lookAt(child, "all");
    }
  };

  for (const [taskId, indexes] of moved) {
    await followUp(taskId, indexes);
    if (indexes === "all" && graph.tasks.get(taskId)?.mappedGroup) lookAt(taskId, "all");
    const members = graph.mappedGroups.get(taskId);
    if (!members) continue;
    await expandMembers(round, taskId, members);
    for (const member of members) lookAt(member, "all");
  }
  if (due.size === 0 || (await items.areChanging())) return touched;
  for (const [taskId, indexes] of due) {
    due.delete(taskId);
    const task = graph.tasks.get(taskId) as TaskManifest;
    const ended = await planMember(round, task, indexes);
    if (!ended) continue;
    touched.add(taskId);
    await followUp(taskId, ended);
  }
  return touched;
}

/** The last tasks get their items first. Older rows go first, so an item is finished before more start. */
async function expandMembers(
  round: Round,
  head: string,
  members: readonly string[],
): Promise<void> {
  const { state = "pending", itemStates } = (await round.read([head])).get(head) ?? {};
  if (!isFinal(state) || !itemStates?.length) return;
  const views = await round.read(members);
  for (const member of members.toReversed()) {
    const task = round.graph.tasks.get(member) as TaskManifest;
    if (views.get(member)?.state !== "pending" || looksAtOtherRuns(task)) continue;
    await round.items.expand(member, head);
    round.openMaps.add(member);
  }
}

/** Decides these items of a task. Returns those that it ended, or undefined if nothing has ended. */
async function planMember(
  round: Round,
  task: TaskManifest,
  indexes: Indexes,
): Promise<Indexes | undefined> {
  const { graph, items, read } = round;
  const parents = graph.parents([task.id]);
  const inner = parents.filter((parentId) => followsByItem(graph, task, parentId));
  const verdicts = new Map<Verdict, Indexes>();

  if (indexes === "all") {
    const views = await read([task.id, task.mappedGroup as string, ...parents]);
    const { state, itemStates } = views.get(task.id) ?? {};
    if (state === "pending") return planUnexpanded(round, task, views);
    if (state !== "running" || !itemStates?.some((one) => !isFinal(one))) return undefined;
    const common = commonItems(graph, inner, views);
    if (common) verdicts.set(decideItem(graph, task, views, (id) => common.get(id)).verdict, "all");
  }
  if (verdicts.size === 0) {
    const found = await items.read([task.id, ...inner], indexes);
    const own = [...(found.get(task.id) ?? [])].filter(([, item]) => item.isUndecided);
    if (own.length === 0) return undefined;
    const views = await read(parents.filter((parentId) => !found.has(parentId)));
    for (const [index] of own) {
      const { verdict } = decideItem(graph, task, views, (id) => found.get(id)?.get(index));
      if (!verdicts.has(verdict)) verdicts.set(verdict, []);
      (verdicts.get(verdict) as number[]).push(index);
    }
  }

  let ended: Indexes | undefined;
  for (const [verdict, decided] of verdicts) {
    if (verdict === "wait") continue;
    await items.decide(task.id, decided, verdict === "run" ? "ready" : verdict);
    if (verdict === "run") round.openMaps.add(task.id);
    else ended = unionOfIndexes([ended, decided]);
  }
  return ended;
}

async function planUnexpanded(
  round: Round,
  task: TaskManifest,
  views: TaskViews,
): Promise<Indexes | undefined> {
  let { verdict } = decideUnexpanded(round.graph, task, views);
  if (verdict === "run" && looksAtOtherRuns(task))
    verdict = (await round.byOtherRuns?.(task)) ?? "run";
  if (verdict === "wait") return undefined;
  if (verdict !== "run") round.planned.set(task.id, { taskId: task.id, to: verdict });
  else {
    await round.items.expand(task.id, task.mappedGroup as string);
    if (await round.items.areChanging()) return undefined;
    await planMember(round, task, "all");
  }
  return "all";
}

/** Items of different runs have nothing to do with each other, so such a task is held back as a whole. */
function looksAtOtherRuns({ latestOnly, dependsOnPast }: TaskManifest): boolean {
  return latestOnly || dependsOnPast !== null;
}

/** If all items of each of these tasks are alike, one stands for them and none need be read. */
function commonItems(
  graph: Graph,
  taskIds: readonly string[],
  views: TaskViews,
): TaskViews | undefined {
  const common = new Map<string, TaskView>();
  for (const taskId of taskIds) {
    const view = views.get(taskId);
    // A map that was marked shows only its mark, and its items may differ from that.
    const [state, ...others] = view?.itemStates ?? (view?.state === "pending" ? [view.state] : []);
    const hasChoices = state === "success" && graph.gatedBy(taskId).length > 0;
    if (!state || others.length > 0 || hasChoices) return undefined;
    common.set(taskId, { state });
  }
  return common;
}
