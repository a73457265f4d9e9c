import type { Clock } from "../../clock.ts";
import type { Lease } from "../../store/queries/leases.ts";
import type { TakeDelivery } from "./bullmq.ts";

/** A worker on several queues can get more deliveries than it has slots. They wait this long. */
const SLOT_WAIT_MS = 1000;

interface Entry {
  readonly delivery: Lease;
  readonly since: number;
  isStarted: boolean;
  settle(verdict: "done" | "declined"): void;
}

/** The deliveries that the queue has handed to this worker, until their tasks have ended. */
export class Inbox {
  readonly #entries = new Map<string, Entry>();
  readonly #clock: Clock;
  readonly #onArrival: () => void;
  #isClosed = false;

  constructor(clock: Clock, onArrival: () => void) {
    this.#clock = clock;
    this.#onArrival = onArrival;
  }

  readonly take: TakeDelivery = (delivery) =>
    new Promise((settle) => {
      if (this.#entries.has(delivery.token)) return settle("done");
      if (this.#isClosed) return settle("declined");
      this.#entries.set(delivery.token, {
        delivery,
        since: this.#clock.now(),
        isStarted: false,
        settle,
      });
      this.#onArrival();
    });

  /** Lists the deliveries that have not started, oldest first. */
  get waiting(): Lease[] {
    return [...this.#entries.values()]
      .filter(({ isStarted }) => !isStarted)
      .map(({ delivery }) => delivery);
  }

  /** Marks the `started` deliveries, and drops the other `tried` ones, which were stale. */
  record(tried: readonly Lease[], started: readonly Lease[]): void {
    for (const { token } of started) {
      const entry = this.#entries.get(token);
      if (entry) entry.isStarted = true;
    }
    for (const { token } of tried) if (!this.#entries.get(token)?.isStarted) this.finish(token);
  }

  finish(token: string, verdict: "done" | "declined" = "done"): void {
    this.#entries.get(token)?.settle(verdict);
    this.#entries.delete(token);
  }

  declineOverdue(): void {
    for (const [token, { isStarted, since }] of this.#entries) {
      if (!isStarted && (this.#isClosed || this.#clock.now() - since > SLOT_WAIT_MS))
        this.finish(token, "declined");
    }
  }

  close(): void {
    this.#isClosed = true;
    this.declineOverdue();
  }
}
