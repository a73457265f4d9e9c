// A wide task takes several slots of its pool. Slots come free one at a time, so small tasks could
// take each of them for ever. Once enough have overtaken it, a wide task is next in its pool.

interface Wide {
  readonly id: number;
  readonly pool: string;
  readonly slots: number;
}

/** For each pool, one wide task that waits, and how many tasks have overtaken it. */
export type WideWaiters = Map<string, { readonly id: number; overtaken: number }>;

const MAX_OVERTAKEN = 3;

/** Returns the wide task to which `task` must yield, if any. */
export function wideTaskAhead<Task extends Wide>(
  task: Task,
  candidates: readonly Task[],
  waiters: WideWaiters,
): Task | undefined {
  const waiter = waiters.get(task.pool);
  if (!waiter || waiter.overtaken < MAX_OVERTAKEN) return undefined;
  return candidates.find(({ id }) => id === waiter.id);
}

/** Call it when `task` gets its slots while the other `candidates` go on waiting. */
export function recordOvertaking<Task extends Wide>(
  task: Task,
  candidates: readonly Task[],
  fitsItsPool: (task: Task) => boolean,
  waiters: WideWaiters,
): void {
  const waiter = waiters.get(task.pool);
  if (waiter?.id === task.id) waiters.delete(task.pool);
  else if (waiter) waiter.overtaken++;
  else {
    const wide = candidates.find(
      (one) => one.slots > 1 && one.pool === task.pool && one !== task && fitsItsPool(one),
    );
    if (wide) waiters.set(task.pool, { id: wide.id, overtaken: 1 });
  }
}
