import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";
import { processClock } from "../clock.ts";
import type { Notify } from "../notify.ts";
import { isStall } from "../store/drivers/stalls.ts";

/** Another process's ordinary write also locks the database, for a moment. */
const QUIET_LOCK_MS = 2000;
const REMIND_MS = 60_000;

/** Reports a failure that repeats only once a minute, and says when it is over. */
export function createErrorReporter(
  notify: Notify,
  clock = processClock(),
): {
  report(this: void, error: unknown): void;
  /** Tells whether a reported failure still lasts. A brief lock does not count as one. */
  isFailing(this: void): boolean;
  clear(this: void): void;
} {
  let since: number | undefined;
  let told: { topic: string; at: number } | undefined;
  return {
    report(error) {
      const { code, message, remedy, stack } = toErrorRecord(error);
      const now = clock.now();
      since ??= now;
      if (code === "store/locked" && now - since < QUIET_LOCK_MS) return;
      // One outage fails in many ways, and one message may hold another number each time.
      const topic = isStall(error) ? code : message.replace(/\d+/g, "");
      if (told?.topic === topic && now - told.at < REMIND_MS) return;
      told = { topic, at: now };
      if (isStall(error))
        notify("warn", `Work is stalled, and nothing is lost. ${message} ${remedy}`);
      else
        notify("error", MillraceError.is(error) ? `${message} ${remedy}` : `${message}\n${stack}`);
    },
    isFailing: () => told !== undefined,
    clear() {
      if (told) notify("info", "Work goes on.");
      since = told = undefined;
    },
  };
}
