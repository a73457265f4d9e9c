import { availableParallelism } from "node:os";
import { refusal } from "@millrace/core";
import type { Child } from "./child-process.ts";

export interface ChildPoolOptions {
  readonly size: number;
  /** How many children stay however long they are idle. */
  readonly keepWarm: number;
  readonly idleMs: number;
  spawn(): Child;
}

/** After a child failed to start, so that a machine out of memory is not asked again at once. */
const RESPAWN_PAUSE_MS = 1000;

/** Warm child processes. The one that worked last is used first, so that the others can retire. */
export class ChildPool {
  /** Called when a new child has become ready, or has failed to. */
  onGrown: (error?: unknown) => void = () => {};
  readonly #options: ChildPoolOptions;
  readonly #children = new Set<Child>();
  readonly #idle: { child: Child; since: number }[] = [];
  readonly #waiters: { resolve(child: Child): void; reject(error: unknown): void }[] = [];
  readonly #retireTimer: NodeJS.Timeout;
  #starting = 0;
  #busy = 0;
  #failedAt = -Infinity;
  #isClosed = false;

  constructor(options: ChildPoolOptions) {
    this.#options = options;
    this.#retireTimer = setInterval(() => this.#retireIdle(), options.idleMs / 2).unref();
  }

  /** How many calls could start at once. */
  get idle(): number {
    return this.#idle.length;
  }

  /** How many more calls it could take, at once or after growing. */
  get free(): number {
    return this.#options.size - this.#busy;
  }

  /** Starts children for that many more calls, a few at a time: short tasks may be done before they are up. */
  grow(demand: number): void {
    if (performance.now() - this.#failedAt < RESPAWN_PAUSE_MS) return;
    this.#startUpTo(Math.min(demand, availableParallelism()));
  }

  async use<T>(work: (child: Child) => Promise<T>): Promise<T> {
    this.#busy++;
    let child: Child | undefined;
    try {
      child = this.#takeIdle() ?? (await this.#nextChild());
      return await work(child);
    } finally {
      this.#busy--;
      if (child?.isUsable) this.#offer(child);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#retireTimer);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(closed());
    await Promise.all([...this.#children].map((child) => child.kill()));
  }

  #takeIdle(): Child | undefined {
    const child = this.#idle.pop()?.child;
    return !child || child.isUsable ? child : this.#takeIdle();
  }

  #nextChild(): Promise<Child> {
    if (this.#isClosed) return Promise.reject(closed());
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#startUpTo(this.#waiters.length);
    });
  }

  #startUpTo(starting: number): void {
    while (!this.#isClosed && this.#starting < starting && this.#children.size < this.#options.size)
      this.#start();
  }

  #start(): void {
    const child = this.#options.spawn();
    this.#children.add(child);
    this.#starting++;
    child.ready.then(
      () => {
        this.#starting--;
        this.#offer(child);
        this.onGrown();
      },
      (error: unknown) => {
        this.#starting--;
        this.#failedAt = performance.now();
        this.#waiters.shift()?.reject(error);
        this.#startUpTo(this.#waiters.length);
        if (!this.#isClosed) this.onGrown(error);
      },
    );
    void child.gone.then(() => {
      this.#children.delete(child);
      const place = this.#idle.findIndex((entry) => entry.child === child);
      if (place >= 0) this.#idle.splice(place, 1);
      this.#startUpTo(this.#waiters.length);
      if (this.#children.size < this.#options.keepWarm) this.grow(1);
    });
  }

  #offer(child: Child): void {
    const waiter = this.#waiters.shift();
    if (waiter) waiter.resolve(child);
    else this.#idle.push({ child, since: performance.now() });
  }

  #retireIdle(): void {
    const { keepWarm, idleMs } = this.#options;
    while (
      this.#idle.length > keepWarm &&
      performance.now() - (this.#idle[0]?.since ?? 0) >= idleMs
    ) {
      void this.#idle.shift()?.child.kill();
    }
  }
}

function closed(): Error {
  return refusal("runner/stopping", "Millrace is stopping.", "Try again once it has started.");
}
