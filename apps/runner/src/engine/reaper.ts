import type { Clock } from "../clock.ts";
import { killOrphans } from "../execution/orphans.ts";
import { isAlive, isEarlierBoot, machineId, type PidStamp } from "../execution/pid-stamps.ts";
import { isDead, type Observation } from "../scheduling/liveness.ts";
import {
  deleteIfSilent,
  listProcesses,
  type ProcessRow,
  unknownLeaseOwners,
} from "../store/queries/processes.ts";
import type { Dialect, Tx } from "../store/store.ts";
import { reapProcess } from "./reap.ts";

/** Watches the other processes' heartbeats, and settles what the dead ones held. */
export class Reaper {
  readonly #machine = machineId();
  readonly #dialect: Dialect;
  readonly #clock: Clock;
  #watched = new Map<string, { beats: number; since: number }>();

  constructor(dialect: Dialect, clock: Clock) {
    this.#clock = clock;
    this.#dialect = dialect;
  }

  /** While this process could not write, the silence of others proved nothing. */
  forgetSilences(): void {
    this.#watched.clear();
  }

  /** True when a process has died and its guardian is still killing its tasks. */
  async runOnce(tx: Tx, ownId: string): Promise<boolean> {
    const now = this.#clock.now();
    const others = (await listProcesses(tx.db)).filter(({ id }) => id !== ownId);
    const before = this.#watched;
    this.#watched = new Map();

    let isPeerDying = false;
    for (const other of others) {
      const seen = before.get(other.id);
      const watch = seen?.beats === other.beats ? seen : { beats: other.beats, since: now };
      this.#watched.set(other.id, watch);
      const alive = this.#pidsAlive(other);
      const pids: Observation["pids"] = alive
        ? alive.includes(true)
          ? "alive"
          : "gone"
        : "unknown";
      if (!isDead({ sinceBeatMs: tx.now - other.beat_at, watchedMs: now - watch.since, pids }))
        isPeerDying ||= alive?.[0] === false;
      else if (await deleteIfSilent(tx.db, other)) await reapProcess(tx, other, Math.random);
    }
    // A process that froze in the middle of a step can wake and take leases after it was reaped.
    for (const id of await unknownLeaseOwners(tx.db))
      await reapProcess(tx, { id, role: "process", host: "some machine" }, Math.random);
    return isPeerDying;
  }

  /** The process, and then whatever could still be running its tasks. */
  #pidsAlive({ machine, pids }: ProcessRow): boolean[] | undefined {
    if (machine === this.#machine) {
      const stamps = JSON.parse(pids) as PidStamp[];
      const alive = stamps.map(isAlive);
      return stamps[0] && !alive.includes(true) ? [false, killOrphans(stamps[0])] : alive;
    }
    // All who share a SQLite file share a machine.
    return this.#dialect === "sqlite" && isEarlierBoot(machine, this.#machine)
      ? [false]
      : undefined;
  }
}
