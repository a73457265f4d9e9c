import type { Runner } from "../runner.ts";
import { BulkChange } from "../runs/bulk-change.ts";
import { SerialLoop } from "./serial-loop.ts";

const LOOK_EVERY_MS = 10_000;

/**
 * Feeds in the bulk changes that their own process handed over or left behind, a batch of each in
 * turn. Returns a function that stops it.
 */
export function startBulkFeeder(
  runner: Runner,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const changes = new Map<number, BulkChange>();
  const loop = new SerialLoop<"look" | "feed">(runner.clock, async (reasons) => {
    if (reasons.has("look")) {
      loop.wakeIn("look", LOOK_EVERY_MS);
      const found = await BulkChange.findUnowned(runner, new Set(changes.keys())).catch(
        (error: unknown) => (onError(error), []),
      );
      for (const change of found) changes.set(change.id, change);
    }
    for (const change of changes.values()) {
      // A change that fails is found again later, and holds up no other meanwhile.
      const hasFailed = await change.feedOnce().then(
        () => false,
        (error: unknown) => (onError(error), true),
      );
      if (hasFailed || change.isComplete) changes.delete(change.id);
    }
    if (changes.size > 0) loop.wake("feed");
  });
  const unsubscribe = runner.store.subscribe("bulk", () => loop.wake("look"));
  loop.wake("look");
  return () => {
    unsubscribe();
    return loop.close();
  };
}
