import type { Clock } from "../clock.ts";

type Timers = Pick<Clock, "now" | "after">;

/** Node fires a longer timer at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** A clock that can stand still, with timers on it. It can itself run on such a clock. */
export class PausableTimers implements Timers {
  readonly #base: Timers;
  /** The timers that fell due by the base clock during a pause. */
  readonly #held = new Set<() => void>();
  #pauses = 0;
  #pausedAt = 0;
  #pausedMs = 0;

  constructor(base: Timers) {
    this.#base = base;
  }

  readonly now = (): number =>
    (this.#pauses > 0 ? this.#pausedAt : this.#base.now()) - this.#pausedMs;

  /** Returns a function that cancels the timer. */
  readonly after = (ms: number, fire: () => void): (() => void) => {
    const dueAt = this.now() + ms;
    let cancel: () => void;
    const wait = (): void => {
      cancel = this.#base.after(Math.min(Math.max(0, dueAt - this.now()), LONGEST_MS), () => {
        if (this.#pauses > 0) this.#held.add(wait);
        else if (this.now() < dueAt) wait();
        else fire();
      });
    };
    wait();
    return () => {
      cancel();
      this.#held.delete(wait);
    };
  };

  /** Returns a function that ends this pause, to be called once. Pauses may overlap. */
  pause(): () => void {
    if (this.#pauses++ === 0) this.#pausedAt = this.#base.now();
    return () => {
      if (--this.#pauses > 0) return;
      this.#pausedMs += this.#base.now() - this.#pausedAt;
      for (const wait of this.#held) wait();
      this.#held.clear();
    };
  }
}
