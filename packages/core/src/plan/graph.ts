import { type Behaviours, DEFAULT_BEHAVIOURS } from "./behaviours.ts";
import type { DagManifest, TaskManifest } from "./manifest.ts";
import { findGuards, findSetups, type Setup } from "./setups.ts";
import type { TriggerRule } from "./trigger-rules.ts";

/**
 * Parents, and the children that each come after all of them. Two chained groups are one link, so
 * nothing has to visit each pair of their tasks.
 */
export interface Link {
  readonly parents: readonly string[];
  readonly children: readonly string[];
  /** The trigger rules that occur among the children. */
  readonly rules: readonly TriggerRule[];
  /** If this is set, the link is no edge of the DAG, and its parents must satisfy this rule. */
  readonly guard?: TriggerRule;
}

/** A DAG's tasks, indexed for the planner. */
export interface Graph {
  /** Parents come before their children. */
  readonly tasks: ReadonlyMap<string, TaskManifest>;
  /** Outer setups come before inner ones. */
  readonly setups: readonly Setup[];
  /** The tasks of each mapped group, by the id of its head. Parents come before their children. */
  readonly mappedGroups: ReadonlyMap<string, readonly string[]>;
  readonly emptyMap: Behaviours["emptyMap"];
  linksAbove(this: void, taskId: string): readonly Link[];
  linksBelow(this: void, taskId: string): readonly Link[];
  /** Lists the parents of any of these tasks, each once. */
  parents(this: void, taskIds: Iterable<string>): string[];
  /** Lists the children of any of these tasks, each once. */
  children(this: void, taskIds: Iterable<string>): string[];
  /** Lists all tasks upstream of these, the nearest first. */
  ancestors(this: void, taskIds: Iterable<string>): Set<string>;
  /** Lists all tasks downstream of these. With `passes`, paths lead only through tasks that pass. */
  descendants(
    this: void,
    taskIds: Iterable<string>,
    passes?: (taskId: string) => boolean,
  ): Set<string>;
  /** The tasks that one of the branch's labels leads to. */
  gatedBy(this: void, branchId: string): readonly string[];
  /** The tasks that the branch's label leads to, and all below them. */
  behindLabel(branchId: string, label: string): ReadonlySet<string>;
}

export function createGraph(
  manifest: Pick<DagManifest, "tasks" | "joins"> & Partial<Pick<DagManifest, "behaviours">>,
): Graph {
  const tasks = new Map(manifest.tasks.map((task) => [task.id, task]));
  const links = new Map<string | number, Link & { children: string[]; rules: TriggerRule[] }>();
  const above = new Map<string, Link[]>();
  const below = new Map<string, Link[]>();
  const gated = new Map<string, string[]>();
  const mappedGroups = new Map<string, string[]>();

  const addLink = (
    task: TaskManifest,
    key: string | number,
    parents: readonly string[],
    guard?: TriggerRule,
  ): void => {
    let link = links.get(key);
    if (!link) {
      links.set(key, (link = { parents, children: [], rules: [], guard }));
      for (const parent of parents) append(below, parent, link);
    }
    link.children.push(task.id);
    const rule = guard ?? task.triggerRule;
    if (!link.rules.includes(rule)) link.rules.push(rule);
    append(above, task.id, link);
  };
  for (const task of manifest.tasks) {
    const named = task.upstream.filter((parent) => typeof parent === "string");
    if (named.length > 0) addLink(task, named.join(" "), named);
    for (const join of task.upstream)
      if (typeof join === "number") addLink(task, join, manifest.joins[join] ?? []);
    for (const { branch } of task.gates) append(gated, branch, task.id);
    if (task.kind === "group") mappedGroups.set(task.id, []);
    if (task.mappedGroup !== null) append(mappedGroups, task.mappedGroup, task.id);
  }

  const linksAbove = (taskId: string): readonly Link[] => above.get(taskId) ?? [];
  const linksBelow = (taskId: string): readonly Link[] => below.get(taskId) ?? [];
  const gatedBy = (branchId: string): readonly string[] => gated.get(branchId) ?? [];
  const descendants: Graph["descendants"] = (taskIds, passes) =>
    walk(taskIds, linksBelow, ({ children }) => (passes ? children.filter(passes) : children));
  const behindLabels = new Map<string, ReadonlySet<string>>();

  const graph: Omit<Graph, "setups"> = {
    tasks,
    mappedGroups,
    emptyMap: (manifest.behaviours ?? DEFAULT_BEHAVIOURS).emptyMap,
    linksAbove,
    linksBelow,
    parents(taskIds) {
      const found = new Set([...taskIds].flatMap(linksAbove));
      return [...new Set([...found].flatMap((link) => link.parents))];
    },
    children(taskIds) {
      const found = new Set([...taskIds].flatMap(linksBelow));
      return [...new Set([...found].flatMap((link) => link.children))];
    },
    ancestors: (taskIds) => walk(taskIds, linksAbove, (link) => link.parents),
    descendants,
    gatedBy,
    behindLabel(branchId, label) {
      const key = `${branchId} ${label}`;
      let found = behindLabels.get(key);
      if (!found) {
        const first = gatedBy(branchId).filter((child) =>
          tasks.get(child)?.gates.some((gate) => gate.branch === branchId && gate.label === label),
        );
        behindLabels.set(key, (found = new Set([...first, ...descendants(first)])));
      }
      return found;
    },
  };
  const setups = findSetups(graph);
  for (const { task, parents, rule } of findGuards(graph, setups))
    addLink(task, `${rule}: ${parents.join(" ")}`, parents, rule);
  return { ...graph, setups };
}

/** The tasks that lie one link or more from `start`. Each link is crossed once. */
function walk(
  start: Iterable<string>,
  linksOf: (taskId: string) => readonly Link[],
  across: (link: Link) => readonly string[],
): Set<string> {
  const links = new Set([...start].flatMap(linksOf));
  const found = new Set<string>();
  for (const link of links) {
    for (const taskId of across(link)) {
      found.add(taskId);
      for (const next of linksOf(taskId)) links.add(next);
    }
  }
  return found;
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
