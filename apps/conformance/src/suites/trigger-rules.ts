import assert from "node:assert/strict";
import { decideTrigger } from "@millrace/core/engine";
import type { TaskState } from "@millrace/core";

interface TriggerRuleCase {
  readonly rule: Parameters<typeof decideTrigger>[0];
  readonly upstream: readonly TaskState[];
  readonly expected: string;
}

export function checkTriggerRule({ rule, upstream, expected }: TriggerRuleCase): void {
  assert.equal(decideTrigger(rule, upstream), expected);
}
