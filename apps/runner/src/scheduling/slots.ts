/** A task instance that holds a slot or wants one. */
export interface SlotUser {
  readonly run: number;
  readonly dagId: string;
  readonly taskId: string;
  readonly mapIndex: number;
  readonly pool: string;
  readonly isSensor: boolean;
}

export interface SlotHolder extends SlotUser {
  /** The task was cleared, marked or cancelled, and its attempt has not ended yet. */
  readonly isStopping: boolean;
}

export interface SlotLimits {
  /** This is undefined if the pool does not exist. */
  readonly poolSlots: number | undefined;
  readonly maxActiveTasks: number | null;
  readonly concurrency: number | null;
}

export type SlotBlocker =
  | { readonly kind: "pool-missing" }
  | { readonly kind: "stopping"; readonly holders: readonly SlotHolder[] }
  | {
      readonly kind: "pool-full" | "dag-full" | "map-full";
      readonly limit: number;
      readonly holders: readonly SlotHolder[];
    };

/** What keeps a ready task from getting a slot, or null. */
export function slotBlocker(
  task: SlotUser,
  limits: SlotLimits,
  holders: readonly SlotHolder[],
): SlotBlocker | null {
  if (limits.poolSlots === undefined) return { kind: "pool-missing" };
  const inDag = holders.filter(({ dagId }) => dagId === task.dagId);
  // Until a cleared task has stopped, neither its rerun nor the next run may write beside it.
  const stopping = inDag.filter(({ isStopping }) => isStopping);
  if (stopping.length > 0) return { kind: "stopping", holders: stopping };

  const caps = [
    ["pool-full", limits.poolSlots, holders.filter(({ pool }) => pool === task.pool)],
    ["dag-full", limits.maxActiveTasks, inDag],
    [
      "map-full",
      limits.concurrency,
      inDag.filter(({ run, taskId }) => run === task.run && taskId === task.taskId),
    ],
  ] as const;
  for (const [kind, limit, counted] of caps) {
    if (limit !== null && counted.length >= limit) return { kind, limit, holders: counted };
  }
  return null;
}
