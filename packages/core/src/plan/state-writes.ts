// The rules for what the tasks of one run set in their DAG's state, for the scheduler and `runDag`.
import { refusal, tooLarge } from "../errors.ts";
import { formatBytes, limits } from "../limits.ts";
import type { Graph } from "./graph.ts";

/** The last value that a task's latest try set for a key. Null unsets the key. */
export interface StateWrite {
  readonly taskId: string;
  readonly mapIndex: number;
  readonly key: string;
  readonly value: string | null;
}

/**
 * Throws unless the run may take this write. `rivals` are other tasks' writes to its key, and
 * `others` measures all of the run's other writes.
 */
export function checkStateWrite(
  graph: Graph,
  write: StateWrite,
  rivals: readonly StateWrite[],
  others: { count: number; bytes: number },
): void {
  const bytes = others.bytes + Buffer.byteLength(write.value ?? "");
  if (others.count >= limits.stateWrites || bytes > limits.stateWritesBytes) {
    throw tooLarge(
      "state/too-large",
      `The run's tasks set more than the limit of ${limits.stateWrites} state values, or of ${formatBytes(limits.stateWritesBytes)} together.`,
      "Keep marks in the state, and data in a table or a file.",
    );
  }
  const differing = rivals.filter(({ value }) => value !== write.value);
  if (differing.length === 0) return;
  const ordered = new Set([
    ...graph.ancestors([write.taskId]),
    ...graph.descendants([write.taskId]),
  ]);
  const rival = differing.find(({ taskId }) => taskId === write.taskId || !ordered.has(taskId));
  if (!rival) return;
  throw refusal(
    "state/set-twice",
    `Tasks "${nameOf(rival)}" and "${nameOf(write)}" set the state "${write.key}" to different values, and neither comes after the other.`,
    "Give each a key of its own, or return the values and set the key in one task after them.",
  );
}

function nameOf({ taskId, mapIndex }: StateWrite): string {
  return mapIndex < 0 ? taskId : `${taskId}[${mapIndex}]`;
}

/** Keeps one write for each key: that of the task furthest downstream. */
export function finalStateWrites<Write extends Pick<StateWrite, "taskId" | "key">>(
  graph: Graph,
  writes: readonly Write[],
): Write[] {
  const order = new Map([...graph.tasks.keys()].map((taskId, index) => [taskId, index]));
  const place = ({ taskId }: Write): number => order.get(taskId) ?? -1;
  const sorted = writes.toSorted((a, b) => place(a) - place(b));
  return [...new Map(sorted.map((write) => [write.key, write])).values()];
}

export function setInCallback(): Error {
  return refusal(
    "state/set-in-callback",
    "A callback cannot set the state, since it may be called after the run has ended.",
    "Set it in a task.",
  );
}
