import { formatDuration } from "@millrace/core";
import type { Clock } from "../clock.ts";
import type { Guardian } from "../execution/guardian.ts";
import type { Notify } from "../notify.ts";
import {
  HEARTBEAT_MS,
  FENCE_AFTER_MS,
  PAUSE_AFTER_MS,
  PAUSE_LIMIT_MS,
} from "../scheduling/liveness.ts";

type Tries = Pick<Guardian, "fenceAt" | "pauseLeased" | "resumeLeased" | "killLeased">;

/**
 * Keeps this process's tries from running without a lease. When renewals stop, it pauses the tries
 * before others may take the leases, and resumes them only once a renewal has succeeded. All the
 * while it puts off the guardian, so the guardian kills them only if this process is frozen.
 */
export class Fence {
  /** This is the last time at which the runner was awake and had no lease. */
  cutOffAt = -Infinity;
  readonly #tries: Tries;
  readonly #clock: Clock;
  readonly #notify: Notify;
  #state: "running" | "paused" | "killed" = "running";
  #pauseAt = Infinity;
  #guardianKillsAt = Infinity;
  #kills = 0;
  #cancelTimer = (): void => {};

  constructor(tries: Tries, clock: Clock, notify: Notify) {
    this.#tries = tries;
    this.#clock = clock;
    this.#notify = notify;
  }

  /** Tries may run only while the last renewal is recent. */
  get isOpen(): boolean {
    return this.#clock.now() < this.#pauseAt;
  }

  /** Takes note of a renewal that began at this time. `isHeld` is false if the leases were lost. */
  renew(began: number, isHeld: boolean): void {
    if (!isHeld || this.#clock.now() >= this.#guardianKillsAt) this.#kill();
    this.#pauseAt = began + PAUSE_AFTER_MS;
    // A renewal whose answer came late does not prove that the leases are still held.
    if (!this.isOpen) return this.#hold();
    this.#putOffGuardian(began);
    this.#tries.resumeLeased();
    if (this.#state === "paused")
      this.#notify("info", "Leases are renewed, and paused tasks go on.");
    this.#state = "running";
    this.#holdIn(this.#pauseAt - this.#clock.now());
  }

  /**
   * Call this before a try begins. If a pause is overdue, the try waits in a paused child. Returns
   * a function that tells whether the tries have been killed since, for lack of a lease.
   */
  admit(): () => boolean {
    if (!this.isOpen) this.#hold();
    const kills = this.#kills;
    return () => this.#kills > kills || this.#clock.now() >= this.#guardianKillsAt;
  }

  close(): void {
    this.#cancelTimer();
  }

  #hold(): void {
    const now = this.#clock.now();
    this.#tries.pauseLeased();
    if (now >= this.#guardianKillsAt) this.#kill();
    else this.cutOffAt = now;
    this.#putOffGuardian(now);

    const limit = formatDuration(PAUSE_LIMIT_MS);
    if (this.#state === "running") {
      this.#state = "paused";
      this.#notify(
        "warn",
        `Leases cannot be renewed, so any running tasks are paused until the database is back, for at most ${limit}.`,
      );
    } else if (this.#state === "paused" && now - this.#pauseAt >= PAUSE_LIMIT_MS) {
      this.#kill();
      this.#notify("error", `The database has been away for ${limit}, so the tasks are killed.`);
    }
    this.#holdIn(HEARTBEAT_MS);
  }

  #kill(): void {
    this.#tries.killLeased();
    this.#state = "killed";
    this.#kills++;
  }

  #putOffGuardian(from: number): void {
    this.#guardianKillsAt = from + FENCE_AFTER_MS;
    this.#tries.fenceAt(this.#guardianKillsAt);
  }

  #holdIn(ms: number): void {
    this.#cancelTimer();
    this.#cancelTimer = this.#clock.after(ms, () => this.#hold());
  }
}
