import type { TaskManifest } from "./manifest.ts";

/** A DAG's tasks, indexed for the planner. */
export interface Graph {
  /** Parents come before their children. */
  readonly tasks: ReadonlyMap<string, TaskManifest>;
  readonly leaves: readonly string[];
  parents(this: void, taskId: string): readonly string[];
  children(this: void, taskId: string): readonly string[];
  /** The tasks that the branch's label leads to, and all below them. */
  behindLabel(branchId: string, label: string): ReadonlySet<string>;
}

export function createGraph(manifests: readonly TaskManifest[]): Graph {
  const tasks = new Map(manifests.map((task) => [task.id, task]));
  const childrenOf = new Map(manifests.map((task) => [task.id, [] as string[]]));
  for (const task of manifests) {
    for (const parent of task.upstream) childrenOf.get(parent)?.push(task.id);
  }
  const children = (taskId: string): readonly string[] => childrenOf.get(taskId) ?? [];
  const behindLabels = new Map<string, ReadonlySet<string>>();

  return {
    tasks,
    leaves: [...tasks.keys()].filter((taskId) => children(taskId).length === 0),
    parents: (taskId) => tasks.get(taskId)?.upstream ?? [],
    children,
    behindLabel(branchId, label) {
      const key = `${branchId} ${label}`;
      let found = behindLabels.get(key);
      if (!found) {
        const gated = children(branchId).filter((child) =>
          tasks.get(child)?.gates.some((gate) => gate.branch === branchId && gate.label === label),
        );
        behindLabels.set(key, (found = reachable(gated, children)));
      }
      return found;
    },
  };
}

/** The starting tasks and all that `next` leads to from them. */
export function reachable(
  start: Iterable<string>,
  next: (taskId: string) => Iterable<string>,
): Set<string> {
  const found = new Set(start);
  for (const taskId of found) for (const other of next(taskId)) found.add(other);
  return found;
}
