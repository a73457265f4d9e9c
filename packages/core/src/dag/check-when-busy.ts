import { refusal } from "../errors.ts";
import type { Timetable } from "../schedule/types.ts";
import type { DagConfig } from "./config.ts";

/** Refuses a `whenBusy` that the DAG's schedule would contradict. */
export function checkWhenBusy(
  { id, whenBusy }: Pick<DagConfig<unknown>, "id" | "whenBusy">,
  { schedule, catchup }: Timetable,
): void {
  const refuse = (problem: string, remedy: string): Error =>
    refusal("dag/invalid-setting", `DAG "${id}" has whenBusy: "${whenBusy}", ${problem}`, remedy);
  const isOnAssets = schedule.kind === "assets";
  if (whenBusy === "merge" && !isOnAssets)
    throw refuse("but is not scheduled on assets.", 'Use "queue" or "skip".');
  if (whenBusy === "skip" && isOnAssets) {
    throw refuse(
      "which would lose updates of its assets.",
      'Leave it out for a run of each interval, or use "merge" for one run of all that piled up.',
    );
  }
  if (whenBusy === "skip" && catchup) {
    throw refuse(
      "which leaves intervals out, and catchup, which runs every one.",
      "Leave out one of them. Without catchup, a backfill runs the past.",
    );
  }
}
