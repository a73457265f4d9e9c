import { MillraceError } from "@millrace/core";
import { briefError } from "../brief-error.ts";
import type { Attempt, Report } from "../execution/attempt.ts";
import { type SuperviseOptions, superviseAttempt } from "../execution/supervise-attempt.ts";
import type { Runner } from "../runner.ts";
import type { LogChunk, LogLine } from "../store/queries/logs.ts";
import { keepLineageSoFar, queriesFor } from "./attempt-queries.ts";
import { storeQueriesFor } from "./store-queries/index.ts";
import type { Membership } from "./membership.ts";
import { lostTry } from "./reap.ts";
import { StateInUse, stateQueries, waitingReport } from "./state-queries.ts";
import type { Waiter } from "./triggers.ts";

interface Entry {
  readonly attempt: Attempt;
  readonly controller: AbortController;
  readonly queriesFor: SuperviseOptions["queriesFor"];
  lines: LogLine[];
  ended?: Omit<Report, "log">;
  /** The store refused its report, which now waits for the sweeps. */
  isRefused?: boolean;
}

interface AttemptListeners {
  onLog(attempt: Attempt, line: LogLine): void;
  onEnded(attempt: Attempt): void;
  /** Is called once a wait with a trigger has been handed to the store. */
  onWaiting(waiter: Waiter): void;
}

/** Logs and reports to be stored. They are kept until `commit`, so a failed write loses nothing. */
interface PendingWrites {
  readonly logs: readonly LogChunk[];
  readonly reports: readonly Report[];
  commit(this: void, unsettled: readonly Report[]): void;
}

/** The attempts that this process holds leases for, from their start until their reports are stored. */
export class RunningAttempts {
  readonly #runner: Runner;
  readonly #membership: Membership;
  readonly #listeners: AttemptListeners;
  readonly #entries = new Map<string, Entry>();

  constructor(runner: Runner, membership: Membership, listeners: AttemptListeners) {
    this.#runner = runner;
    this.#membership = membership;
    this.#listeners = listeners;
  }

  /** A refused report does not count, so that it cannot keep the process from leaving. */
  get size(): number {
    return [...this.#entries.values()].filter(({ isRefused }) => !isRefused).length;
  }

  get isAnyRunning(): boolean {
    return [...this.#entries.values()].some(({ ended }) => !ended);
  }

  holds(token: string | null): boolean {
    return this.#entries.has(token ?? "");
  }

  /** Resolves once the attempt has ended. `owner` is the id under which the lease was taken. */
  start(attempt: Attempt, owner: string): Promise<void> {
    const entry: Entry = {
      attempt,
      controller: new AbortController(),
      lines: [],
      queriesFor: (version, log) => ({
        ...queriesFor(this.#runner, attempt, version),
        ...storeQueriesFor({ runner: this.#runner, attempt, version, log }),
        ...stateQueries(this.#runner.store, attempt, log, (inUse) => entry.controller.abort(inUse)),
      }),
    };
    this.#entries.set(attempt.lease.token, entry);
    const unrenewed = (): MillraceError =>
      lostTry("its lease could not be renewed in time, so it was stopped");
    const wasKilled = this.#membership.fence.admit();
    if (owner !== this.#membership.id) entry.controller.abort(unrenewed());
    const onLog = (line: LogLine): void => {
      entry.lines.push(line);
      this.#listeners.onLog(attempt, line);
    };

    const pool = this.#runner.pool(
      attempt.request.work.kind === "callback" ? "callbacks" : "tasks",
    );
    return superviseAttempt(this.#runner, pool, attempt, {
      signal: entry.controller.signal,
      onLog,
      queriesFor: entry.queriesFor,
      keepLineage: (lineage) => keepLineageSoFar(this.#runner.store, attempt, lineage),
    })
      .catch(
        (error: unknown): Omit<Report, "log"> => ({
          attempt,
          outcome: { kind: "failed", error: briefError(error) },
        }),
      )
      .then((ended) => {
        const reason: unknown = entry.controller.signal.reason;
        const report = reason instanceof StateInUse ? waitingReport(ended, reason) : ended;
        if (reason instanceof StateInUse) onLog([Date.now(), "info", reason.message]);
        const isFenced =
          report.outcome.kind === "failed" &&
          report.outcome.error.code === "task/process-died" &&
          wasKilled();
        entry.ended = isFenced
          ? {
              ...report,
              outcome: { kind: "failed", error: briefError(unrenewed()) },
            }
          : report;
        if (report.outcome.kind === "wait" && report.outcome.hasTrigger)
          entry.ended = { ...report, outcome: { ...report.outcome, watcher: owner } };
        this.#listeners.onEnded(attempt);
      });
  }

  /** Stops every attempt but those whose lease tokens are given. */
  stopAll(reason: MillraceError, except: ReadonlySet<string | null> = new Set()): void {
    for (const [token, { controller }] of this.#entries)
      if (!except.has(token)) controller.abort(reason);
  }

  /** Collects the reports of ended attempts, and with `withLogs` the new lines of running ones. */
  pendingWrites({ withLogs, sweeps }: { withLogs: boolean; sweeps: boolean }): PendingWrites {
    const taken = [...this.#entries.values()]
      .filter(({ isRefused }) => sweeps || !isRefused)
      .filter(({ ended, lines }) => ended || (withLogs && lines.length > 0))
      .map((entry) => ({ entry, ended: entry.ended, lines: entry.lines.slice() }));
    return {
      logs: taken.flatMap(({ entry, ended, lines }) =>
        ended ? [] : { key: entry.attempt.key, lines },
      ),
      reports: taken.flatMap(({ ended, lines }) => (ended ? { log: lines, ...ended } : [])),
      commit: (unsettled) => {
        for (const { entry, ended, lines } of taken) {
          entry.isRefused = unsettled.some(({ attempt }) => attempt === entry.attempt);
          if (entry.isRefused) continue;
          if (ended) this.#entries.delete(entry.attempt.lease.token);
          else entry.lines = entry.lines.slice(lines.length);
          if (ended?.outcome.kind === "wait" && ended.outcome.hasTrigger) {
            const { attempt, queriesFor } = entry;
            this.#listeners.onWaiting({ attempt, queriesFor, data: ended.outcome.data ?? null });
          }
        }
      },
    };
  }
}

export function toldToStop(): MillraceError {
  return stoppedBecause("Millrace was told to stop");
}

export function stoppedBecause(cause: string): MillraceError {
  return new MillraceError({
    code: "task/stopped",
    message: `The task was stopped, since ${cause}.`,
    remedy: "Clear it to run it again.",
    retryable: true,
  });
}
