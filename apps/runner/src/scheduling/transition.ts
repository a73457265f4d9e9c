import { counted, formatDuration, type LogLevel } from "@millrace/core";
import {
  afterFailure,
  type AttemptOutcome,
  type CallbackName,
  type ErrorRecord,
  type TaskManifest,
  type TaskState,
} from "@millrace/core/engine";

export interface EndedTry {
  readonly task: Pick<TaskManifest, "retries" | "retryDelayMs" | "backoff">;
  /** Since the task was last cleared, this one included. */
  readonly triesUsed: number;
  readonly isFirstPoke: boolean;
  /** A test does not wait out retry delays. */
  readonly isTest: boolean;
  readonly durationMs: number;
}

export interface Transition {
  readonly to: TaskState;
  /** Until the retry or the next poke. */
  readonly delayMs?: number;
  readonly callback?: CallbackName;
  /** The closing lines of the try's log. */
  readonly log: readonly (readonly [LogLevel, string])[];
}

/** What an outcome makes of its task. `random` lies in [0, 1). */
export function transitionFor(
  outcome: AttemptOutcome,
  ended: EndedTry,
  random: number,
): Transition {
  switch (outcome.kind) {
    case "success":
      return {
        to: "success",
        callback: "onSuccess",
        log: [["info", `Succeeded in ${formatDuration(ended.durationMs)}.`]],
      };
    case "skipped":
      return { to: "skipped", log: [["info", `Skipped: ${outcome.reason}`]] };
    case "expanded":
      return {
        to: "running",
        log: [["info", `Mapped over ${counted(outcome.items.length, "item")}.`]],
      };
    case "reschedule": {
      const waiting = `Not yet. Looking again in ${formatDuration(outcome.delayMs)}, and holding no slot meanwhile.`;
      return {
        to: "up_for_reschedule",
        delayMs: outcome.delayMs,
        log: ended.isFirstPoke ? [["info", waiting]] : [],
      };
    }
    case "failed": {
      const log = errorLines(outcome.error);
      const next = afterFailure(ended.task, ended.triesUsed, outcome.error, random);
      if (next.to === "failed") return { to: "failed", callback: "onFailure", log };
      const delayMs = ended.isTest ? 0 : next.delayMs;
      const retry = `Retry ${ended.triesUsed} of ${ended.task.retries} follows ${delayMs > 0 ? `in ${formatDuration(delayMs)}` : "now"}.`;
      return { to: "up_for_retry", delayMs, callback: "onRetry", log: [...log, ["warn", retry]] };
    }
  }
}

/** Whether the attempt was cut short by the end of its runner, through no fault of its own. */
export function wasInterrupted(outcome: AttemptOutcome): boolean {
  return outcome.kind === "failed" && ["task/lost", "task/stopped"].includes(outcome.error.code);
}

export function errorLines({
  code,
  message,
  stack,
  remedy,
}: ErrorRecord): (readonly [LogLevel, string])[] {
  const text = [`${message} [${code}]`, stack, remedy].filter(Boolean).join("\n");
  return text.split("\n").map((line) => ["error", line]);
}
