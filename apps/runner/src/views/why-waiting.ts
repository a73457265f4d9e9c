import { listed } from "../listed.ts";
import { STATE_HELD } from "../scheduling/state-moves.ts";
import { type InstanceRow, WHOLE_TASK } from "../store/queries/instances.ts";
import { findRunByKey } from "../store/queries/runs.ts";
import { openWaits } from "../store/queries/waits.ts";
import type { Db, RunRow } from "../store/schema/tables.ts";
import { questionOf } from "./approvals.ts";
import { atTime, type Reason } from "./reasons.ts";

/** Explains a try that waits to be woken. A sensor between two pokes is no such try. */
export async function whyWaiting(
  db: Db,
  subject: string,
  { run, task_id, map_index, state, wake_at }: InstanceRow,
  now: number,
): Promise<Reason | undefined> {
  if (state !== "up_for_reschedule" || (wake_at !== null && wake_at <= now)) return undefined;
  const wait = (await openWaits(db, { run, task_id, map_index, now })).at(-1);
  if (!wait) return undefined;
  const until = wait.ends_at === null ? "" : ` until ${atTime(wait.ends_at, now)}`;
  if (wait.kind === "event")
    return { kind: "event", text: `${subject} waits for an event${until}, and holds no slot.` };
  if (wait.kind === "state") {
    const ahead = await findRunByKey(db, wait.awaited_run as number);
    return {
      kind: "state-in-use",
      text: `${subject} reads the DAG's state, which run "${ahead?.run_id}" may still move; it goes on when that run ends.`,
    };
  }
  const { text, approvers } = questionOf(wait);
  const from = approvers.length > 0 ? ` from one of ${listed(approvers)}` : "";
  const item = map_index === WHOLE_TASK ? "" : ` --map-index ${map_index}`;
  return {
    kind: "approval",
    text: `${subject} asks "${text}", and waits for an answer${from}${until}`,
    remedy: {
      words: "answer it with",
      command: `millrace approvals approve ${wait.dag_id} ${task_id} ${wait.run_id}${item}`,
    },
  };
}

/** Adds to the reason of a successful run that it did not save all the state that it set. */
export function withStateHeld(reason: Reason, { state, state_outcome: outcome }: RunRow): Reason {
  if (state !== "success" || outcome === null || outcome === "saved") return reason;
  return { ...reason, text: `${reason.text} ${STATE_HELD[outcome]}` };
}
