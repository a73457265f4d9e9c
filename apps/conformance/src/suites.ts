import type { Suite } from "./suite.ts";
import { checkAssetCondition } from "./suites/asset-conditions.ts";
import { checkConnection } from "./suites/connections.ts";
import { checkDagRun } from "./suites/dag-runs.ts";
import { checkPreviousSuccess } from "./suites/previous-success.ts";
import { checkLatestOnly } from "./suites/latest-only.ts";
import { checkPoolSlots } from "./suites/pool-slots.ts";
import { checkPreviousRun } from "./suites/previous-runs.ts";
import { checkRunTimeout } from "./suites/run-timeouts.ts";
import { checkSetupClear } from "./suites/setup-clears.ts";
import { checkTemplate } from "./suites/templates.ts";
import { checkTimetableFault } from "./suites/timetable-faults.ts";
import { checkTimetable } from "./suites/timetables.ts";
import { checkTriggerRule } from "./suites/trigger-rules.ts";

/** By the name of the vector file. */
export const suites: Readonly<Record<string, Suite<never>>> = {
  "timetables.json": checkTimetable,
  "timetables-airflow-faults.json": checkTimetableFault,
  "connections.json": checkConnection,
  "templates.json": checkTemplate,
  "template-zones.json": checkTemplate,
  "previous-success.json": checkPreviousSuccess,
  "trigger-rules.json": checkTriggerRule,
  "dag-runs.json": checkDagRun,
  "setup-teardown.json": checkDagRun,
  "setup-clears.json": checkSetupClear,
  "run-timeouts.json": checkRunTimeout,
  "previous-runs.json": checkPreviousRun,
  "latest-only.json": checkLatestOnly,
  "pool-slots.json": checkPoolSlots,
  "asset-conditions.json": checkAssetCondition,
  "mapped-groups.json": checkDagRun,
};
