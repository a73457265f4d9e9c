import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { monotonicMs } from "../processes/guardian.ts";
import { isAlive, machineId, type PidStamp, stampPid } from "../processes/pid-stamps.ts";
import type { Runtime } from "../runtime.ts";
import { BEAT_EVERY_MS, FENCE_AFTER_MS, isDead, type Sighting } from "../scheduling/liveness.ts";
import { reapProcess } from "../services/reap.ts";
import {
  beatIfAlive,
  insertProcess,
  listProcesses,
  type ProcessRow,
  unknownLeaseOwners,
} from "../store/processes.ts";
import { isStall, type Tx, type WriteOptions } from "../store/store.ts";

export type Role = "scheduler" | "worker" | "test";

/** This process's place among those that share the store: its heartbeat, and its watch on theirs. */
export class Membership {
  readonly host = hostname();
  readonly #machine = machineId();
  readonly #runtime: Runtime;
  readonly #role: Role;
  #id = "";
  #fenceAt = Infinity;
  #lapsedAt = -Infinity;
  #watched = new Map<string, { beats: number; since: number }>();

  constructor(runtime: Runtime, role: Role) {
    this.#runtime = runtime;
    this.#role = role;
  }

  /** It changes when others took this process for dead, and all that it held is then lost. */
  get id(): string {
    return this.#id;
  }

  /** False once the guardian may have killed this process's tries. */
  get isFresh(): boolean {
    return monotonicMs() < this.#fenceAt;
  }

  /** Whether a child that has just died was probably killed by the guardian. */
  get wasFencedLately(): boolean {
    return !this.isFresh || monotonicMs() - this.#lapsedAt < BEAT_EVERY_MS;
  }

  /** Renews this process's leases and settles those of the dead. True when another is just dying. */
  async beat(options?: WriteOptions): Promise<{ isPeerDying: boolean }> {
    const { store, guardian } = this.#runtime;
    const began = monotonicMs();
    const pids = JSON.stringify(
      [process.pid, guardian.pid].flatMap((pid) => (pid ? stampPid(pid) : [])),
    );
    try {
      const { id, isPeerDying } = await store.write(async (tx) => {
        const id = await this.#renew(tx, pids);
        return { id, isPeerDying: await this.#reapOthers(tx, id) };
      }, options);
      this.#id = id;
      this.#moveFence(began);
      return { isPeerDying };
    } catch (error) {
      // While this process cannot write, the silence of others proves nothing.
      this.#watched.clear();
      // Nor can anyone write to a SQLite file that is locked or full, so the leases are safe.
      if (store.dialect === "sqlite" && isStall(error) && this.isFresh) this.#moveFence(began);
      throw error;
    }
  }

  async leave(): Promise<void> {
    const self = { id: this.#id, role: this.#role, host: this.host };
    await this.#runtime.store.write((tx) => reapProcess(tx, self, Math.random), {
      patienceMs: 2000,
    });
  }

  #moveFence(renewedAt: number): void {
    if (!this.isFresh) this.#lapsedAt = monotonicMs();
    this.#fenceAt = renewedAt + FENCE_AFTER_MS;
    this.#runtime.guardian.fenceAt(this.#fenceAt);
  }

  async #renew(tx: Tx, pids: string): Promise<string> {
    if (await beatIfAlive(tx.db, this.#id, pids, tx.now)) return this.#id;
    const id = randomUUID();
    await insertProcess(tx.db, {
      id,
      role: this.#role,
      host: this.host,
      machine: this.#machine,
      pids,
      started_at: tx.now,
      beat_at: tx.now,
      beats: 0,
    });
    return id;
  }

  async #reapOthers(tx: Tx, ownId: string): Promise<boolean> {
    const others = (await listProcesses(tx.db)).filter(({ id }) => id !== ownId);
    const now = monotonicMs();
    const before = this.#watched;
    this.#watched = new Map(
      others.map(({ id, beats }) => [
        id,
        before.get(id)?.beats === beats
          ? (before.get(id) as { beats: number; since: number })
          : { beats, since: now },
      ]),
    );

    // A process that froze in the middle of a step can wake and take leases after it was reaped.
    for (const id of await unknownLeaseOwners(tx.db))
      await reapProcess(tx, { id, role: "process", host: "some machine" }, Math.random);

    let isPeerDying = false;
    for (const other of others) {
      const alive = this.#pidsAlive(other);
      const pids: Sighting["pids"] = alive ? (alive.includes(true) ? "alive" : "gone") : "unknown";
      const watchedMs = now - (this.#watched.get(other.id)?.since ?? now);
      if (isDead({ sinceBeatMs: tx.now - other.beat_at, watchedMs, pids }))
        await reapProcess(tx, other, Math.random);
      // Its guardian is still killing its tasks.
      else if (alive?.[0] === false) isPeerDying = true;
    }
    return isPeerDying;
  }

  #pidsAlive({ machine, pids }: ProcessRow): boolean[] | undefined {
    return machine === this.#machine ? (JSON.parse(pids) as PidStamp[]).map(isAlive) : undefined;
  }
}
