import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Suite } from "../suite.ts";
import { HUNG_MS, withScheduler } from "./scheduled-runs.ts";

interface PreviousSuccessCase {
  readonly date: string;
  /** These daily runs end in this order, before the one of `date` starts. */
  readonly history: readonly { readonly date: string; readonly state: string }[];
  readonly expected: { readonly text: string };
}

/** One DAG triggers each case's runs in order. Each of them writes what its template gave. */
const dagFile = (cases: readonly PreviousSuccessCase[]): string => `
import { writeFileSync } from "node:fs";
import { defineDag, jinja } from "@millrace/core";
const cases = ${JSON.stringify(cases)};
const text = jinja\`{{ prev_data_interval_start_success }} to {{ prev_data_interval_end_success }}\`;
export const dags = cases.map((_, index) =>
  defineDag({ id: String(index), schedule: "@daily" }, (dag) => {
    dag.task("render", { text }, ({ text }, { params }) => {
      if (params.state === "failed") throw new Error("The case fails this run.");
      if (!params.state) writeFileSync(\`\${index}.txt\`, \`\${text}\\n\`);
    });
  }));
export default defineDag({ id: "start", schedule: "@once", pausedOnCreation: false }, (dag) => {
  dag.task("trigger", {}, async (_, ctx) => {
    for (const [index, { history, date }] of cases.entries())
      for (const [place, run] of [...history, { date }].entries())
        await ctx.dags.trigger({ dagId: String(index), runId: \`run\${place}\`, date: new Date(run.date), params: { state: run.state ?? null } });
  });
});`;

async function awaitTexts(home: string, count: number): Promise<string[]> {
  const read = (index: number): string => {
    const path = join(home, `${index}.txt`);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  };
  for (const since = performance.now(); ; await sleep(50)) {
    const texts = Array.from({ length: count }, (_, index) => read(index));
    if (texts.every((text) => text.endsWith("\n")) || performance.now() - since > HUNG_MS)
      return texts.map((text) => text.trimEnd());
  }
}

const rendered = new Map<readonly PreviousSuccessCase[], Promise<string[]>>();

/** Each file of cases gets one scheduler. */
export const checkPreviousSuccess: Suite<PreviousSuccessCase> = async (vector, all) => {
  const texts =
    rendered.get(all) ??
    withScheduler({ "dags/cases.ts": dagFile(all) }, (home) => awaitTexts(home, all.length));
  rendered.set(all, texts);
  assert.equal((await texts)[all.indexOf(vector)], vector.expected.text);
};
