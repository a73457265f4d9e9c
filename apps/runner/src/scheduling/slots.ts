import { lackOfRoom } from "@millrace/core/engine";

/** A task instance that holds a slot or wants one. */
export interface SlotUser {
  readonly run: number;
  readonly dagId: string;
  readonly taskId: string;
  readonly mapIndex: number;
  readonly pool: string;
  /** It takes this many of the pool's slots. */
  readonly slots: number;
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
  /** `maxActiveTasks` then counts only the tasks of the same run. */
  readonly isPerRun?: boolean;
  readonly concurrency: number | null;
  readonly concurrencyInDag?: number;
}

export type SlotBlocker =
  | { readonly kind: "pool-missing" }
  | { readonly kind: "stopping"; readonly holders: readonly SlotHolder[] }
  | {
      /** "pool-short" means that slots are free, but fewer than the task takes. */
      readonly kind: "pool-too-small" | "pool-full" | "pool-short" | "dag-full" | "map-full";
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
  const inPool = holders.filter(({ pool }) => pool === task.pool);
  const lack = lackOfRoom(limits.poolSlots, slotsOf(inPool), task.slots);
  const byPool = lack && { kind: lack, limit: limits.poolSlots, holders: inPool };
  if (lack === "pool-too-small") return byPool;
  const inDag = holders.filter(({ dagId }) => dagId === task.dagId);
  // Until a cleared task has stopped, neither its rerun nor the next run may write beside it.
  const stopping = inDag.filter(({ isStopping }) => isStopping);
  if (stopping.length > 0) return { kind: "stopping", holders: stopping };

  if (lack === "pool-full") return byPool;
  const caps = [
    [
      "dag-full",
      limits.maxActiveTasks,
      limits.isPerRun ? inDag.filter(({ run }) => run === task.run) : inDag,
    ],
    [
      "map-full",
      limits.concurrencyInDag ?? null,
      inDag.filter(({ taskId }) => taskId === task.taskId),
    ],
    [
      "map-full",
      limits.concurrency,
      inDag.filter(({ run, taskId }) => run === task.run && taskId === task.taskId),
    ],
  ] as const;
  for (const [kind, limit, counted] of caps) {
    if (limit !== null && counted.length >= limit) return { kind, limit, holders: counted };
  }
  // Free slots are kept for a task only if nothing else holds it back, so this comes last.
  return byPool;
}

export function slotsOf(users: readonly Pick<SlotUser, "slots">[]): number {
  return users.reduce((sum, { slots }) => sum + slots, 0);
}
