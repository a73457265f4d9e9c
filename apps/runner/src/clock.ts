/**
 * Measures the waits of the engine: heartbeats, leases, the fence and retries. The date and time of
 * anything that is stored come from the store instead (`tx.now`).
 */
export interface Clock {
  /** Returns milliseconds that never go back, and that all processes of one machine count alike. */
  now(this: void): number;
  /** Calls `fire` once, after `ms`. Returns a function that cancels the timer. */
  after(this: void, ms: number, fire: () => void): () => void;
  /** The arguments with which another Node process gets this clock from `processClock`. */
  readonly nodeArgs: readonly string[];
}

const systemClock: Clock = {
  now: () => Number(process.hrtime.bigint() / 1_000_000n),
  after(ms, fire) {
    const timer = setTimeout(fire, ms);
    return () => clearTimeout(timer);
  },
  nodeArgs: [],
};

/**
 * The clock with which a process is wired. A test that drives the built command cannot pass it an
 * argument, so it preloads a module that leaves a clock under this symbol.
 */
export function processClock(): Clock {
  return (globalThis as Record<symbol, Clock>)[Symbol.for("millrace.clock")] ?? systemClock;
}
