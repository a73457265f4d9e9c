import type { Interval } from "../schedule/types.ts";

/** Asks about a task, or whole runs, over an interval or on a date as a user wrote it. */
export interface ProgressRequest {
  readonly dagId: string;
  readonly taskId?: string;
  readonly during: Interval | string;
}

export interface Progress {
  /** One failure makes it "failed". It is "skipped" only if every run skipped the task. */
  readonly state: "waiting" | "success" | "skipped" | "failed";
  /** The time that is in this state. */
  readonly spans: readonly Interval[];
}
