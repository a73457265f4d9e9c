import type { AttemptOutcome, AttemptRequest, Json } from "@millrace/core/engine";
import type { Lease } from "../store/leases.ts";
import type { LogLine } from "../store/logs.ts";
import type { TryKey } from "../store/tries.ts";

/** Leased work for a task process: a try, an expansion or a callback. Plain data. */
export interface Job {
  readonly lease: Lease;
  readonly key: TryKey;
  readonly version: number;
  readonly request: Omit<AttemptRequest, "run"> & {
    readonly run: Omit<AttemptRequest["run"], "filesDir">;
  };
  /** Since the task was last cleared, this one included. */
  readonly triesUsed: number;
  readonly resumesTry: boolean;
  readonly isTest: boolean;
  readonly startedAt: number;
}

/** How a job ended. All but the outcome's values and items is masked. */
export interface Report {
  readonly job: Job;
  readonly outcome: AttemptOutcome;
  readonly rendered?: Json;
  readonly maskedResult?: Json;
  readonly pid?: number;
  /** The lines that were not handed in yet. */
  readonly log: readonly LogLine[];
}
