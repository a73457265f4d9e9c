import type { Runner } from "../runner.ts";
import { BulkChange } from "../runs/bulk-change.ts";
import { Turns } from "./turns.ts";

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
  const turns = new Turns<"look" | "feed">(runner.clock, async (wanted) => {
    if (wanted.has("look")) {
      turns.wantIn("look", LOOK_EVERY_MS);
      const found = await BulkChange.unattended(runner, new Set(changes.keys())).catch(
        (error: unknown) => (onError(error), []),
      );
      for (const change of found) changes.set(change.id, change);
    }
    for (const change of changes.values()) {
      // One that fails is found again later, and holds up no other meanwhile.
      const hasFailed = await change.feedOnce().then(
        () => false,
        (error: unknown) => (onError(error), true),
      );
      if (hasFailed || change.isComplete) changes.delete(change.id);
    }
    if (changes.size > 0) turns.want("feed");
  });
  const unsubscribe = runner.store.subscribe("bulk", () => turns.want("look"));
  turns.want("look");
  return () => {
    unsubscribe();
    return turns.close();
  };
}
