import { deepStrictEqual } from "node:assert";
import {
  allOf,
  anyOf,
  type Asset,
  asset,
  type Assets,
  defineDag,
  MillraceError,
} from "@millrace/core";
import type { AssetCondition } from "@millrace/core/engine";
import { runDag } from "@millrace/core/testing";

interface Case {
  readonly condition: AssetCondition;
  /** The assets that are updated before each look of the scheduler. */
  readonly steps: readonly (readonly string[])[];
  /** How many runs it made each time. */
  readonly expected: readonly number[];
}

const named = (name: string): Asset => asset(`test://${name}`);

function scheduleOf(condition: AssetCondition): Asset | Assets {
  if (typeof condition === "string") return named(condition);
  return "any" in condition
    ? anyOf(...condition.any.map(scheduleOf))
    : allOf(...condition.all.map(scheduleOf));
}

export async function checkAssetCondition({ condition, steps, expected }: Case): Promise<void> {
  const dag = defineDag({ id: "consumer", schedule: [scheduleOf(condition)] }, (dag) => {
    dag.task("task", {}, () => {});
  });
  const made: number[] = [];
  let unused: string[] = [];
  for (const step of steps) {
    unused.push(...step);
    const run = await runDag(dag, {
      assetUpdates: unused.map((name) => ({ asset: named(name) })),
    }).catch((error: unknown) => {
      if (!MillraceError.is(error) || error.code !== "test/assets-missing") throw error;
    });
    made.push(run ? 1 : 0);
    if (run) unused = [];
  }
  deepStrictEqual(made, expected);
}
