import type { Graph } from "@millrace/core/engine";
import { instanceName } from "../instance-name.ts";
import { decideStored } from "../runs/stored-decision.ts";
import { type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import type { Db } from "../store/schema/tables.ts";
import { type Reason, upstreamReason } from "./reasons.ts";

/**
 * Explains a task or item of a mapped group by the tasks before it. Returns undefined for any other
 * row, and for one that they no longer hold back.
 */
export async function whyInGroup(
  db: Db,
  graph: Graph,
  { run, task_id, map_index: mapIndex, state }: InstanceRow,
  subject: string,
): Promise<Reason | undefined> {
  const task = graph.tasks.get(task_id);
  const head = task?.mappedGroup;
  if (!head || (state !== "pending" && state !== "skipped" && state !== "upstream_failed"))
    return undefined;
  const { verdict, because, views, items } = await decideStored(db, graph, run, task, mapIndex);
  if (verdict === "run" && (state === "pending" || mapIndex === WHOLE_TASK)) return undefined;

  const nameOf = (taskId: string): string =>
    instanceName({ taskId, mapIndex: items.has(taskId) ? mapIndex : WHOLE_TASK });
  const stateOf = (taskId: string): string =>
    (items.get(taskId) ?? views.get(taskId))?.state ?? "pending";
  if (because.length === 1 && because[0] === head) {
    const input = `input from the mapped group "${nameOf(head)}" (${stateOf(head)})`;
    return state === "pending"
      ? { kind: "upstream", text: `${subject} waits for its ${input}.` }
      : { kind: state, text: `${subject} did not run, as it got no ${input}.` };
  }
  const gates = task.gates.map((gate) => ({ ...gate, branch: nameOf(gate.branch) }));
  return upstreamReason(
    subject,
    graph,
    { ...task, gates },
    state,
    because.map((id) => [nameOf(id), stateOf(id)]),
  );
}
