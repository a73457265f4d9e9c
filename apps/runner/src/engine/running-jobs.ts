import { MillraceError } from "@millrace/core";
import { briefError } from "../brief-error.ts";
import { runJob } from "../executors/run-job.ts";
import type { Runtime } from "../runtime.ts";
import type { Job, Report } from "../services/job.ts";
import { lostTry } from "../services/reap.ts";
import type { LogChunk, LogLine } from "../store/logs.ts";
import type { Membership } from "./membership.ts";

interface Entry {
  readonly job: Job;
  readonly controller: AbortController;
  lines: LogLine[];
  ended?: Omit<Report, "log">;
}

export interface JobListeners {
  onLog(job: Job, line: LogLine): void;
  onEnded(job: Job): void;
}

/** What is ready for the store. Until `commit` is called it stays here, so a failed write loses nothing. */
export interface Handover {
  readonly logs: readonly LogChunk[];
  readonly reports: readonly Report[];
  commit(this: void): void;
}

/** The jobs that this process holds leases for, from their start until their reports are stored. */
export class RunningJobs {
  readonly #runtime: Runtime;
  readonly #membership: Membership;
  readonly #listeners: JobListeners;
  readonly #entries = new Map<string, Entry>();

  constructor(runtime: Runtime, membership: Membership, listeners: JobListeners) {
    this.#runtime = runtime;
    this.#membership = membership;
    this.#listeners = listeners;
  }

  get size(): number {
    return this.#entries.size;
  }

  get isAnyRunning(): boolean {
    return [...this.#entries.values()].some(({ ended }) => !ended);
  }

  holds(token: string | null): boolean {
    return this.#entries.has(token ?? "");
  }

  /** `owner` is the id under which the lease was taken. */
  start(job: Job, owner: string): void {
    const entry: Entry = { job, controller: new AbortController(), lines: [] };
    this.#entries.set(job.lease.token, entry);
    const unrenewed = (): MillraceError =>
      lostTry("its lease could not be renewed in time, so it was stopped");
    if (!this.#membership.isFresh || owner !== this.#membership.id)
      entry.controller.abort(unrenewed());
    const onLog = (line: LogLine): void => {
      entry.lines.push(line);
      this.#listeners.onLog(job, line);
    };

    const pool = this.#runtime.pool(job.request.work.kind === "callback" ? "callbacks" : "tasks");
    void runJob(this.#runtime, pool, job, { signal: entry.controller.signal, onLog }).then(
      (report) => {
        const isFenced =
          report.outcome.kind === "failed" &&
          report.outcome.error.code === "task/process-died" &&
          this.#membership.wasFencedLately;
        entry.ended = isFenced
          ? {
              ...report,
              outcome: { kind: "failed", error: briefError(unrenewed()) },
            }
          : report;
        this.#listeners.onEnded(job);
      },
    );
  }

  /** Stops every job but those whose lease tokens are given. */
  stopAll(reason: MillraceError, except: ReadonlySet<string | null> = new Set()): void {
    for (const [token, { controller }] of this.#entries)
      if (!except.has(token)) controller.abort(reason);
  }

  /** The reports of jobs that ended, and with `withLogs` the new lines of the others. */
  handover(withLogs: boolean): Handover {
    const taken = [...this.#entries.values()]
      .filter(({ ended, lines }) => ended || (withLogs && lines.length > 0))
      .map((entry) => ({ entry, ended: entry.ended, lines: entry.lines.slice() }));
    return {
      logs: taken.flatMap(({ entry, ended, lines }) =>
        ended ? [] : { key: entry.job.key, lines },
      ),
      reports: taken.flatMap(({ ended, lines }) => (ended ? { ...ended, log: lines } : [])),
      commit: () => {
        for (const { entry, ended, lines } of taken) {
          if (ended) this.#entries.delete(entry.job.lease.token);
          else entry.lines = entry.lines.slice(lines.length);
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
