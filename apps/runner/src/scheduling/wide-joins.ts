import type { TaskManifest } from "@millrace/core/engine";

const SAMPLE_SIZE = 8;

/** Reading all of its parents whenever one ends would take quadratic time. */
export function isWideJoin({ upstream, gates }: TaskManifest): boolean {
  return upstream.length > 2 * SAMPLE_SIZE && gates.length === 0;
}

/**
 * The waiting task with only the parents that just changed and a sample of the rest. If that one
 * must wait, so must the task: a rule decides early only on the state of a single parent, and those
 * that changed before have had their turn.
 */
export function sampleParents(task: TaskManifest, changed: readonly string[]): TaskManifest {
  const last = task.upstream.length - 1;
  const sample = Array.from(
    { length: SAMPLE_SIZE },
    (_, step) => task.upstream[Math.round((step * last) / (SAMPLE_SIZE - 1))] as string,
  );
  return { ...task, upstream: [...new Set([...changed, ...sample])] };
}
