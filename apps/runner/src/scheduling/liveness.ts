/** A process renews all of its leases this often. */
export const BEAT_EVERY_MS = 4000;
/** Its tasks are killed this long after it began its last renewal that succeeded. */
export const FENCE_AFTER_MS = 16_000;
/** Others take it for dead this long after that renewal. */
export const LEASE_MS = 20_000;
/** They must also have seen it silent themselves, for longer than its fence takes. */
const WATCH_MS = FENCE_AFTER_MS + 1000;

export interface Observation {
  /** By the store's clock, which can jump either way. */
  readonly sinceBeatMs: number;
  /** How long the observer has seen the same heartbeat, while its own writes succeeded. */
  readonly watchedMs: number;
  /** Known only for a process on the observer's machine. */
  readonly pids: "alive" | "gone" | "unknown";
}

/**
 * Whether a process's tries may be counted as lost. Asking for silence that the observer saw itself
 * keeps a jump of the clock, a night of sleep or a locked database from making the living look dead.
 */
export function isDead({ sinceBeatMs, watchedMs, pids }: Observation): boolean {
  if (pids === "gone") return true;
  return watchedMs >= LEASE_MS || (sinceBeatMs >= LEASE_MS && watchedMs >= WATCH_MS);
}
