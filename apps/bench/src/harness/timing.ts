import { setTimeout as sleep } from "node:timers/promises";

/** The least of the values that `share` of them do not exceed. */
export function percentile(values: readonly number[], share: number): number {
  if (values.length === 0) throw new Error("Nothing was measured.");
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)]!;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** The results of `count` rounds, one after another. */
export async function repeat<T>(count: number, round: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await round(results.length));
  return results;
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Asks until the answer is truthy. `what` completes "Gave up waiting for". */
export async function until<T>(
  what: string,
  ask: () => T | Promise<T>,
  { everyMs = 50, limitMs = 300_000 } = {},
): Promise<Exclude<NonNullable<T>, false>> {
  for (const began = performance.now(); performance.now() - began < limitMs; await sleep(everyMs)) {
    const answer = await ask();
    if (answer) return answer as Exclude<NonNullable<T>, false>;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
