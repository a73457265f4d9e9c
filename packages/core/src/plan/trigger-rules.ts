import { isFinal, type TaskState } from "./states.ts";

export type Verdict = "run" | "wait" | "skipped" | "upstream_failed";

/** Which states occur among a task's parents. No rule needs to count them. */
interface Parents {
  readonly succeeded: boolean;
  /** A parent failed by itself. */
  readonly failedItself: boolean;
  /** A parent failed, or could not run because one of its own did. */
  readonly failed: boolean;
  readonly skipped: boolean;
  readonly open: boolean;
}

const onceAllEnd = (parents: Parents, verdict: Verdict): Verdict =>
  parents.open ? "wait" : verdict;

const RULES = {
  all_success: (p) => (p.failed ? "upstream_failed" : p.skipped ? "skipped" : onceAllEnd(p, "run")),
  all_done: (p) => onceAllEnd(p, "run"),
  // The graph guards such a task with its setups, one of which must have succeeded.
  all_done_setup_success: (p) => onceAllEnd(p, "run"),
  all_failed: (p) => (p.succeeded || p.skipped ? "skipped" : onceAllEnd(p, "run")),
  all_skipped: (p) => (p.succeeded || p.failed ? "skipped" : onceAllEnd(p, "run")),
  all_done_min_one_success: (p) =>
    p.skipped ? "skipped" : onceAllEnd(p, p.succeeded ? "run" : "upstream_failed"),
  one_success: (p) =>
    p.succeeded ? "run" : onceAllEnd(p, p.failed ? "upstream_failed" : "skipped"),
  one_failed: (p) => (p.failed ? "run" : onceAllEnd(p, "skipped")),
  one_done: (p) => (p.succeeded || p.failedItself ? "run" : onceAllEnd(p, "skipped")),
  none_failed: (p) => (p.failed ? "upstream_failed" : onceAllEnd(p, "run")),
  none_failed_min_one_success: (p) =>
    p.failed ? "upstream_failed" : onceAllEnd(p, p.succeeded ? "run" : "skipped"),
  none_skipped: (p) => (p.skipped ? "skipped" : onceAllEnd(p, "run")),
  always: () => "run",
} as const satisfies Record<string, (parents: Parents) => Verdict>;

export type TriggerRule = keyof typeof RULES;
export const triggerRules = Object.keys(RULES) as readonly TriggerRule[];

/** Decides a task whose parents are in these states. A task with no parents runs. */
export function decideTrigger(rule: TriggerRule, upstream: Iterable<TaskState>): Verdict {
  const states = new Set(upstream);
  if (states.size === 0) return "run";
  return RULES[rule]({
    succeeded: states.has("success"),
    failedItself: states.has("failed"),
    failed: states.has("failed") || states.has("upstream_failed"),
    skipped: states.has("skipped"),
    open: [...states].some((state) => !isFinal(state)),
  });
}

/** Tells whether the rule can start a task while one of its parents is still open. */
export function startsEarly(rule: TriggerRule): boolean {
  return decideTrigger(rule, ["success", "failed", "running"]) === "run";
}
