/** A process renews all of its leases this often. */
export const HEARTBEAT_MS = 4000;
/** A runner pauses its tasks this long after the start of its last successful renewal. */
export const PAUSE_AFTER_MS = 12_000;
/** If the runner is frozen, its guardian kills the tasks this long after that renewal. */
export const FENCE_AFTER_MS = 16_000;
/** Other runners take it for dead this long after that renewal. */
export const LEASE_MS = 20_000;
/** A paused task may hold locks in other systems, so it is killed after this long. */
export const PAUSE_LIMIT_MS = 600_000;

/** Others must also have seen the process silent themselves, for longer than its fence takes. */
const WATCH_MS = FENCE_AFTER_MS + 1000;
/** After this much silence a process has no paused task left to save. */
const LONGEST_OUTAGE_MS = PAUSE_AFTER_MS + PAUSE_LIMIT_MS;
/** The time to reconnect that a process gets after a silence which may have been an outage. */
const RECONNECT_MS = 60_000;
/** An idle scheduler steps after each heartbeat and reports it with the next, so two are normal. */
export const STUCK_AFTER_MS = 3 * HEARTBEAT_MS;

export interface Observation {
  /** This is measured by the store's clock, which can jump either way. */
  readonly sinceBeatMs: number;
  /** How long the observer has seen the same heartbeat, while its own writes succeeded. */
  readonly watchedMs: number;
  /** The state is known only for a process on the observer's machine. */
  readonly pids: "alive" | "frozen" | "gone" | "unknown";
  /**
   * "seen": the observer was itself cut off from the database during this silence. "impossible":
   * the database is a file, which no process reaches later than another.
   */
  readonly outage: "seen" | "unseen" | "impossible";
}

/**
 * Tells whether a runner's tries may be counted as lost. The observer must have seen the silence
 * itself, so that a clock jump, a sleep or a locked database makes no living runner look dead.
 */
export function isDead(observation: Observation): boolean {
  const { sinceBeatMs, watchedMs, pids } = observation;
  if (pids === "gone") return true;
  if (mayStillReconnect(observation)) return false;
  return watchedMs >= LEASE_MS || (sinceBeatMs >= LEASE_MS && watchedMs >= WATCH_MS);
}

/** Processes come back from an outage at different moments, and the first must wait for the rest. */
function mayStillReconnect({ sinceBeatMs, watchedMs, pids, outage }: Observation): boolean {
  if (pids === "frozen" || outage === "impossible") return false;
  if (Math.max(sinceBeatMs, watchedMs) >= LONGEST_OUTAGE_MS) return false;
  if (outage === "seen") return true;
  // An observer that has just started cannot tell why nobody has reaped the process so far.
  const unwatchedMs = sinceBeatMs - watchedMs;
  return unwatchedMs >= LEASE_MS && watchedMs < Math.min(unwatchedMs, RECONNECT_MS);
}
