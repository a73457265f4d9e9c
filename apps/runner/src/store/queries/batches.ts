/** Keeps a statement's bound values well under both databases' limits. */
const BATCH_SIZE = 500;

export function* inBatches<T>(items: readonly T[]): Generator<T[]> {
  for (let from = 0; from < items.length; from += BATCH_SIZE)
    yield items.slice(from, from + BATCH_SIZE);
}
