import type { Clock } from "../clock.ts";

/** Runs one turn at a time. What is wanted while a turn is under way is gathered for the next. */
export class Turns<Want extends string> {
  readonly #take: (wanted: ReadonlySet<Want>) => Promise<void>;
  readonly #clock: Clock;
  readonly #timers = new Map<Want, () => void>();
  #wanted = new Set<Want>();
  #turning: Promise<void> | undefined;
  #isClosed = false;

  /** `take` must not reject. */
  constructor(clock: Clock, take: (wanted: ReadonlySet<Want>) => Promise<void>) {
    this.#clock = clock;
    this.#take = take;
  }

  want(what: Want): void {
    if (this.#isClosed) return;
    this.#wanted.add(what);
    this.#turning ??= this.#turn();
  }

  /** Replaces an earlier timer for the same thing. With Infinity it only cancels that. */
  wantIn(what: Want, ms: number): void {
    this.#timers.get(what)?.();
    this.#timers.delete(what);
    if (ms === 0) return this.want(what);
    if (ms === Infinity || this.#isClosed) return;
    const fire = (): void => {
      this.#timers.delete(what);
      this.want(what);
    };
    this.#timers.set(what, this.#clock.after(ms, fire));
  }

  hasTimer(what: Want): boolean {
    return this.#timers.has(what);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const cancel of this.#timers.values()) cancel();
    await this.#turning;
  }

  async #turn(): Promise<void> {
    while (this.#wanted.size > 0) {
      // Lets attempts that end together share a turn, and keeps a run of turns from starving I/O.
      await new Promise(setImmediate);
      const wanted = this.#wanted;
      this.#wanted = new Set();
      if (!this.#isClosed) await this.#take(wanted);
    }
    this.#turning = undefined;
  }
}
