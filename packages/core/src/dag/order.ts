import { refusal } from "../errors.ts";
import { blame, type TaskDefinition } from "./definition.ts";

/** The tasks as declared, except that parents move before their children. A cycle is refused. */
export function orderTasks(
  dagId: string,
  tasks: ReadonlyMap<string, TaskDefinition>,
): Map<string, TaskDefinition> {
  const ordered = new Map<string, TaskDefinition>();
  // Depth first with a stack of our own, since a long chain would overflow the call stack.
  const path: { task: TaskDefinition; parents: Iterator<string, undefined> }[] = [];
  const onPath = new Set<string>();
  const enter = (task: TaskDefinition | undefined): void => {
    if (!task || ordered.has(task.id)) return;
    path.push({ task, parents: task.upstream.keys() });
    onPath.add(task.id);
  };

  for (const start of tasks.values()) {
    enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const parent = top.parents.next().value;
      if (parent === undefined) {
        ordered.set(top.task.id, top.task);
        onPath.delete(top.task.id);
        path.pop();
      } else if (onPath.has(parent)) {
        const from = path.findIndex(({ task }) => task.id === parent);
        throw cycleError(
          dagId,
          path.slice(from).map(({ task }) => task),
        );
      } else enter(tasks.get(parent));
    }
  }
  return ordered;
}

/** Each task of `loop` is followed by its parent. The first was declared first, so its edge is the one that points back. */
function cycleError(dagId: string, loop: readonly TaskDefinition[]): Error {
  const ids = loop.map((task) => task.id);
  const [first] = loop;
  const error = refusal(
    "dag/cycle",
    `DAG "${dagId}" has a cycle: ${[ids[0], ...ids.toReversed()].join(" -> ")}.`,
    "Remove one of these edges; a task cannot wait for itself.",
  );
  const site = first?.upstream.get(ids[1] ?? first.id);
  return site ? blame(error, site) : error;
}
