const FIRST_WAIT_MS = 15_000;
const LONGEST_WAIT_MS = 15 * 60_000;
const FORGET_AFTER_MS = 60 * 60_000;
const MAX_KEYS = 10_000;

/** Counts failures by key. Past the free ones, each failure doubles the wait before the next guess. */
export class Throttle {
  readonly #freeFailures: number;
  readonly #failures = new Map<string, { count: number; at: number }>();

  constructor(freeFailures: number) {
    this.#freeFailures = freeFailures;
  }

  waitMs(key: string, now: number): number {
    const { count = 0, at = 0 } = this.#failures.get(key) ?? {};
    if (count < this.#freeFailures) return 0;
    const wait = Math.min(FIRST_WAIT_MS * 2 ** (count - this.#freeFailures), LONGEST_WAIT_MS);
    return Math.max(0, at + wait - now);
  }

  fail(key: string, now: number): void {
    const before = this.#failures.get(key);
    const count = before && now - before.at < FORGET_AFTER_MS ? before.count + 1 : 1;
    // The key is entered anew, so that the first key is always the stalest.
    this.#failures.delete(key);
    this.#failures.set(key, { count, at: now });
    const [stalest = ""] = this.#failures.keys();
    if (this.#failures.size > MAX_KEYS) this.#failures.delete(stalest);
  }

  forgive(key: string): void {
    this.#failures.delete(key);
  }
}
