import { refusal } from "../errors.ts";
import { blame, type Join, type TaskDefinition } from "./definition.ts";

/** A task's id, or a join, which stands between its tasks and their children. */
type Node = string | Join;

/** The tasks as declared, except that parents move before their children. A cycle is refused. */
export function orderTasks(
  dagId: string,
  tasks: ReadonlyMap<string, TaskDefinition>,
): Map<string, TaskDefinition> {
  const ordered = new Map<string, TaskDefinition>();
  const taskAt = (node: Node) => (typeof node === "string" ? tasks.get(node) : undefined);
  // Depth first with a stack of our own, since a long chain would overflow the call stack.
  const path: { node: Node; parents: Iterator<Node, undefined> }[] = [];
  const onPath = new Set<Node>();
  const entered = new Set<Node>();
  const enter = (node: Node): void => {
    const parents = typeof node === "string" ? tasks.get(node)?.upstream : node;
    if (!parents || entered.has(node)) return;
    path.push({ node, parents: parents.keys() });
    onPath.add(node);
    entered.add(node);
  };

  for (const start of tasks.keys()) {
    enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const parent = top.parents.next().value;
      if (parent === undefined) {
        const task = taskAt(top.node);
        if (task) ordered.set(task.id, task);
        onPath.delete(top.node);
        path.pop();
      } else if (onPath.has(parent)) {
        const loop = path.slice(path.findIndex(({ node }) => node === parent));
        throw cycleError(
          dagId,
          loop.flatMap(({ node }) => taskAt(node) ?? []),
        );
      } else enter(parent);
    }
  }
  return ordered;
}

/** Each task of `loop` is followed by its parent. The first was declared first, so its edge is the one that points back. */
function cycleError(dagId: string, loop: readonly TaskDefinition[]): Error {
  const ids = loop.map((task) => task.id);
  const error = refusal(
    "dag/cycle",
    `DAG "${dagId}" has a cycle: ${[ids[0], ...ids.toReversed()].join(" -> ")}.`,
    "Remove one of these edges; a task cannot wait for itself.",
  );
  const parentId = ids[1] ?? ids[0] ?? "";
  const [, site] =
    [...(loop[0]?.upstream ?? [])].find(([parent]) =>
      typeof parent === "string" ? parent === parentId : parent.has(parentId),
    ) ?? [];
  return site ? blame(error, site) : error;
}
