/** Keeps a statement's bound values well under both databases' limits. */
const BATCH_SIZE = 500;

/** A statement of this many whole rows has few enough values, and sizes, to be cached. */
export const CACHED_ROWS = 12;

export function* inBatches<T>(items: readonly T[], size = BATCH_SIZE): Generator<T[]> {
  for (let from = 0; from < items.length; from += size) yield items.slice(from, from + size);
}
