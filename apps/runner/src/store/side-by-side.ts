// Parts of one write that go on together share their round trips to the database.
import { isRunLock } from "./locks.ts";
import type { Tx } from "./store.ts";

/** This is `Promise.all`, but waits for all to end, since no statement may outlive its transaction. */
export async function allOf<const Parts extends readonly unknown[]>(
  parts: Parts,
): Promise<{ -readonly [Index in keyof Parts]: Awaited<Parts[Index]> }> {
  const errors: unknown[] = [];
  const values = await Promise.all(
    parts.map((part) => Promise.resolve(part).catch((error: unknown) => errors.push(error))),
  );
  if (errors.length > 0) throw errors[0];
  return values as never;
}

/**
 * Does `work` for all items together. A transaction's locks do not keep its own parts apart, so a
 * part that locks more than runs waits until those that did so before have ended.
 */
export async function sideBySide<Within extends Tx & { savepoint?: unknown }, Item, Result>(
  tx: Within,
  items: readonly Item[],
  work: (tx: Within, item: Item) => Promise<Result>,
): Promise<Result[]> {
  // Savepoints nest, so parts that have them go one by one.
  if (items.length < 2 || tx.savepoint) {
    const results: Result[] = [];
    for (const item of items) results.push(await work(tx, item));
    return results;
  }

  let last = Promise.resolve();
  return allOf(
    items.map(async (item) => {
      let turn: Promise<void> | undefined;
      let end = (): void => {};
      const goAlone = (): Promise<void> => {
        if (turn) return turn;
        turn = last;
        last = new Promise((resolve) => (end = resolve));
        return turn;
      };
      const lock: Tx["lock"] = async (locks) => {
        if (!locks.every(isRunLock)) await goAlone();
        await tx.lock(locks);
      };
      try {
        return await work({ ...tx, lock }, item);
      } finally {
        end();
      }
    }),
  );
}
