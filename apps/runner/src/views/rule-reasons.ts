// The reasons that come from `dependsOnPast`, `runTimeout` and tasks of several slots.
import { counted, formatDuration } from "@millrace/core";
import type { PastBlocker } from "../runs/other-runs.ts";
import type { RunRow } from "../store/schema/tables.ts";
import type { Reason } from "./reasons.ts";

export function pastReason(
  subject: string,
  dagId: string,
  { previous, task }: PastBlocker,
): Reason {
  const waits = `${subject} has dependsOnPast, and waits for`;
  if (previous.runId === null) {
    const start = new Date(previous.start).toISOString();
    return {
      kind: "past",
      text: `${waits} the interval that starts at ${start}, whose run failed and was cleaned away`,
      remedy: {
        words: "run that again with",
        command: `millrace backfill create --dag-id ${dagId} --from-date ${start} --to-date ${start} --reprocess-behavior failed`,
      },
    };
  }
  const text = task
    ? `${waits} "${task.id}" (${task.state}) in the previous run, "${previous.runId}"`
    : `${waits} the previous run, "${previous.runId}", to start`;
  const hasFailed = task?.state === "failed" || task?.state === "upstream_failed";
  const remedy = hasFailed
    ? {
        words: "mark it as a success, or run it again with",
        command: `millrace tasks clear ${dagId} --run-id ${previous.runId} --only-failed`,
      }
    : {
        words: "see what that run waits for with",
        command: `millrace why ${dagId} ${previous.runId}`,
      };
  return { kind: "past", text, remedy };
}

export function timeoutReason(subject: string, run: RunRow, timeoutMs: number | null): Reason {
  return {
    kind: "timed-out",
    text: `${subject} was stopped at the DAG's runTimeout of ${formatDuration(timeoutMs ?? 0)}`,
    remedy: {
      words: "let the run go on from there with",
      command: `millrace tasks clear ${run.dag_id} --run-id ${run.run_id} --only-failed`,
    },
  };
}

export function keptSlotsReason(
  subject: string,
  pool: string,
  wide: string,
  slots: number,
): Reason {
  return {
    kind: "pool-kept",
    text: `${subject} is ready, and takes turns in pool "${pool}" with ${wide}, for which free slots are kept until it has ${counted(slots, "slot")}.`,
  };
}
