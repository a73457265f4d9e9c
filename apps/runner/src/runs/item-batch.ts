/** One write changes this many items of a run, which takes Postgres about 40 ms. */
export const ITEMS_PER_BATCH = 1000;
