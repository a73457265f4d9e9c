import { setImmediate as nextTurn } from "node:timers/promises";
import { currentSignal } from "./current-signal.ts";

// The set lives on the signal, so that a project's own copy of core shares it with the runner's.
const KEY = Symbol.for("millrace.unfinished-work");
type Holder = AbortSignal & { [KEY]?: Set<Promise<unknown>> };

/** Keeps the calling task from succeeding before `work` has ended, even if it forgets to await it. */
export async function holdTask<T>(work: Promise<T>): Promise<T> {
  const holder: Holder | undefined = currentSignal();
  const unfinished = holder && (holder[KEY] ??= new Set());
  unfinished?.add(work);
  try {
    return await work;
  } finally {
    unfinished?.delete(work);
  }
}

export async function finishHeldWork(holder: Holder): Promise<void> {
  while (holder[KEY]?.size) {
    await Promise.allSettled(holder[KEY]);
    // Lets Node report a rejection that nobody handles, which fails the task.
    await nextTurn();
  }
}
