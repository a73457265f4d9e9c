import { errorLines, wasInterrupted } from "@millrace/core/engine";
import type { Report } from "../execution/attempt.ts";
import { deleteCallbackIfHeld, releaseCallbackIfHeld } from "../store/queries/callbacks.ts";
import type { Tx } from "../store/store.ts";
import type { Settled } from "./settle-tries.ts";

/** A callback that kills its child each time must not be started for ever. */
const MAX_CALLBACK_STARTS = 5;

/** Stores how a callback ended. It gives nothing for a late report. */
export async function settleCallback(tx: Tx, report: Report): Promise<Settled[]> {
  const { attempt, outcome } = report;
  if (attempt.request.work.kind !== "callback") return [];
  const { name } = attempt.request.work;
  const closedBy = (...log: Settled["log"]): Settled[] => [{ report, log }];
  const isCutShort =
    wasInterrupted(outcome) ||
    (outcome.kind === "failed" && outcome.error.code === "task/process-died");
  if (isCutShort && attempt.triesUsed < MAX_CALLBACK_STARTS) {
    return (await releaseCallbackIfHeld(tx.db, attempt.lease))
      ? closedBy(["warn", `The ${name} callback was cut short, and is called again.`])
      : [];
  }
  if (!(await deleteCallbackIfHeld(tx.db, attempt.lease))) return [];
  if (outcome.kind === "skipped") return closedBy();
  if (outcome.kind !== "failed") return closedBy(["info", `Called ${name}.`]);
  const { dagId, runId } = attempt.request.run;
  tx.emit({
    kind: "notice",
    dagId,
    message: `The ${name} callback in ${runId} failed: ${outcome.error.message}`,
  });
  return closedBy(["error", `The ${name} callback failed:`], ...errorLines(outcome.error));
}
