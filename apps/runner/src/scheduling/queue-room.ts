/** What a scheduler with the local executor offers. It takes its tasks straight from the store. */
export const EVERY_QUEUE = "*";

export interface WorkerOffer {
  readonly queues: readonly string[];
  readonly slots: number;
}

/**
 * How many more tasks each queue may be given: as many as its workers have slots, less those that
 * wait in it. The backlog so stays in the store, where priorities apply and no pool slot is held,
 * and a queue that no worker takes holds back no other.
 */
export function queueCapacity(
  workers: readonly WorkerOffer[],
  waiting: readonly { queue: string }[],
): Map<string, number> {
  const room = new Map<string, number>();
  for (const { queues, slots } of workers) {
    for (const queue of queues.filter((name) => name !== EVERY_QUEUE))
      room.set(queue, (room.get(queue) ?? 0) + slots);
  }
  for (const { queue } of waiting)
    if (room.has(queue)) room.set(queue, (room.get(queue) as number) - 1);
  return room;
}
