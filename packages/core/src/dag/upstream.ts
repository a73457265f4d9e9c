import { refusal } from "../errors.ts";
import { didYouMean } from "../suggest.ts";
import type { DagDefinition } from "./definition.ts";

/** A task may read only the values of those above it, since any other may not have run yet. */
export function requireUpstream(dag: DagDefinition, readerId: string, taskId: string): void {
  if (dag.tasks.get(readerId)?.upstream.has(taskId)) return;
  const above = new Set(dag.tasks.get(readerId)?.upstream.keys());
  for (const node of above) {
    if (typeof node === "string" ? node === taskId : node.has(taskId)) return;
    const parents = typeof node === "string" ? dag.tasks.get(node)?.upstream : node;
    for (const parent of parents?.keys() ?? []) above.add(parent);
  }
  const problem = dag.tasks.has(taskId)
    ? "is not upstream of it."
    : `does not exist.${didYouMean(taskId, dag.tasks.keys())}`;
  throw refusal(
    "dag/pull-not-upstream",
    `Task "${readerId}" reads the value of "${taskId}", which ${problem}`,
    "Put the task's handle in the template as ${handle}, which also makes the edge.",
  );
}
