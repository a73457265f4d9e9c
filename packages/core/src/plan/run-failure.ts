import { type MillraceError, refusal } from "../errors.ts";

const MAX_NAMED = 5;

/** What a run's failure callback is told. */
export function runFailure(dagId: string, failedTaskIds: readonly string[]): MillraceError {
  const named = failedTaskIds
    .slice(0, MAX_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  const more =
    failedTaskIds.length > MAX_NAMED ? ` and ${failedTaskIds.length - MAX_NAMED} more` : "";
  return refusal(
    "run/failed",
    `A run of DAG "${dagId}" failed${named && ` at ${named}${more}`}.`,
    "Read the failed task's log, mend the cause, then clear the task.",
  );
}
