// The scheduler's decisions in words: what holds something back, and what would let it go.
import { counted, formatDuration } from "@millrace/core";
import type { TaskManifest } from "@millrace/core/engine";
import { listed } from "../listed.ts";
import { instanceName } from "../scheduling/instance-name.ts";
import type { RunBlocker } from "../scheduling/run-start.ts";
import type { SlotBlocker, SlotHolder, SlotUser } from "../scheduling/slots.ts";

export interface Reason {
  /** Stable, for scripts and pages. */
  readonly kind: string;
  readonly sentence: string;
}

export function atTime(time: number, now: number): string {
  const text = new Date(time).toISOString().replace(/\.\d+/, "");
  return time > now ? `${text}, in ${formatDuration(Math.ceil((time - now) / 1000) * 1000)}` : text;
}

export function noScheduler(subject: string): Reason {
  return {
    kind: "no-scheduler",
    sentence: `${subject} waits because no scheduler is running; start one with: millrace standalone`,
  };
}

export function pausedReason(subject: string, dagId: string): Reason {
  return {
    kind: "paused",
    sentence: `${subject} is paused; switch it on with: millrace dags unpause ${dagId}`,
  };
}

export function runBlockerReason(
  subject: string,
  dagId: string,
  blocker: Exclude<RunBlocker, { kind: "not-loaded" }>,
): Reason {
  if (blocker.kind === "paused") return pausedReason(`${subject} is queued, since its DAG`, dagId);
  const limit =
    blocker.kind === "dag-full"
      ? `the DAG's maxActiveRuns of ${blocker.limit}`
      : `its backfill's limit of ${counted(blocker.limit, "active run")}`;
  return {
    kind: blocker.kind,
    sentence: `${subject} is queued, since ${limit} is taken up by ${listed(blocker.runIds)}; it starts when one of those ends.`,
  };
}

export function slotBlockerReason(
  subject: string,
  { pool }: SlotUser,
  blocker: SlotBlocker,
): Reason {
  const { kind } = blocker;
  if (blocker.kind === "pool-missing")
    return {
      kind,
      sentence: `${subject} names the pool "${pool}", which does not exist; add it with: millrace pools set ${pool} SLOTS`,
    };
  const holders = listed(
    blocker.holders.map((holder: SlotHolder) => `${holder.dagId}.${instanceName(holder)}`),
  );
  const sentence = {
    stopping: () =>
      `waits for ${holders} to stop after being cleared, marked or cancelled, which takes a few seconds at most.`,
    "pool-full": (limit: number) =>
      `waits because pool "${pool}" is full: ${limit === 0 ? "it has no slots" : `its ${counted(limit, "slot")} ${limit === 1 ? "is" : "are"} held by ${holders}`}; it starts when one is free, or after: millrace pools set ${pool} ${Math.max(limit, blocker.holders.length) + 1}`,
    "dag-full": (limit: number) =>
      `waits because the DAG's maxActiveTasks of ${limit} is taken up by ${holders}; it starts when one of those ends.`,
    "map-full": (limit: number) =>
      `waits because its concurrency of ${limit} is taken up by ${holders}; it starts when one of those ends.`,
  }[blocker.kind]("limit" in blocker ? blocker.limit : 0);
  return { kind, sentence: `${subject} ${sentence}` };
}

/** `parents` are those that the planner names for its verdict, each with its state. */
export function upstreamReason(
  subject: string,
  task: TaskManifest,
  state: "pending" | "skipped" | "upstream_failed",
  parents: readonly (readonly [string, string])[],
): Reason {
  const named = listed(parents.map(([taskId, parentState]) => `"${taskId}" (${parentState})`));
  const rule = `its trigger rule is ${task.triggerRule}`;
  if (state === "pending")
    return { kind: "upstream", sentence: `${subject} waits for ${named}; ${rule}.` };
  const branch = parents.find(
    ([taskId, parentState]) =>
      parentState === "success" && task.gates.some((gate) => gate.branch === taskId),
  );
  if (branch)
    return {
      kind: "branch",
      sentence: `${subject} was skipped, since the branch "${branch[0]}" chose another way.`,
    };
  return {
    kind: state,
    sentence: `${subject} ${state === "skipped" ? "was skipped" : "did not run"} because of ${named}, as ${rule}; clear upstream to have it decided again.`,
  };
}
