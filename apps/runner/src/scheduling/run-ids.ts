import { refusal } from "@millrace/core";
import type { RunType } from "@millrace/core/engine";

const MAX_RUN_ID_LENGTH = 250;

/** Formats an id as Airflow does: `scheduled__2026-12-26T06:30:00+00:00`, or with six decimals. */
export function runIdFor(type: RunType, time: number, microseconds = 0): string {
  const fraction = (time % 1000) * 1000 + microseconds;
  const seconds = new Date(time).toISOString().slice(0, -5);
  const text = fraction > 0 ? `${seconds}.${String(fraction).padStart(6, "0")}` : seconds;
  return `${type === "test" ? "manual" : type}__${text}+00:00`;
}

/** An id that a caller chose must not be one that the scheduler could need later. */
export function checkOwnRunId(runId: string): void {
  const isPlain =
    /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.~:+-]*$/u.test(runId) && runId.length <= MAX_RUN_ID_LENGTH;
  if (isPlain && !/^(scheduled|backfill|asset_triggered)__/.test(runId)) return;
  throw refusal(
    "run/invalid-id",
    `${JSON.stringify(runId.slice(0, MAX_RUN_ID_LENGTH))} cannot be a run id.`,
    `Use at most ${MAX_RUN_ID_LENGTH} letters, digits and "_.~:+-", with a letter or digit first, and none of the prefixes scheduled__, backfill__ and asset_triggered__.`,
  );
}
