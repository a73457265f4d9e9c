import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startWithApi } from "../harness/api.ts";
import { openStore } from "../harness/database.ts";
import { median, repeat, until } from "../harness/timing.ts";
import type { Measurement } from "../measurement.ts";

const STAMP = `import { defineDag } from "@millrace/core";
export default defineDag({ id: "stamp" }, (dag) => {
  dag.task("stamp", {}, (_, ctx) => ctx.log.info("Entered at " + Date.now()));
});`;

export const restTrigger: Measurement = {
  name: "rest-trigger",
  summary: "From sending a REST trigger to the first line of the task",
  kind: "quick",
  async run(context) {
    const { project, call } = await startWithApi(context, { "dags/stamp.ts": STAMP });
    const query = openStore(context, project);

    const [, ...times] = await repeat(1 + context.sized(15), async () => {
      const sent = Date.now();
      const run = await call("POST /api/v2/dags/stamp/dagRuns", { logical_date: null });
      // Leaves the run undisturbed, and lets the scheduler fall idle before the next one.
      await sleep(300);
      const stored = await until("the run", async () => {
        const rows = await query<{ state: string; lines: string | null }>(`select state, lines
          from run left join log_chunk on log_chunk.run = run.id
          where run_id = '${run.dag_run_id}' and ended_at is not null`);
        return rows[0];
      });
      const entered = /Entered at (\d+)/.exec(stored.lines ?? "");
      assert.ok(
        stored.state === "success" && entered,
        `The run ended as ${JSON.stringify(stored)}.`,
      );
      return Number(entered[1]) - sent;
    });
    return [
      {
        label: "trigger to first line",
        value: median(times),
        unit: "ms",
        target: { atMost: 23.5 },
        versus: { key: "trigger", airflow: 40 },
      },
    ];
  },
};
