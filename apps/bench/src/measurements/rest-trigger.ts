import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { createProject, startStandalone } from "../harness/project.ts";
import { median, repeat, until } from "../harness/timing.ts";
import type { Measurement } from "../measurement.ts";

const STAMP = `import { defineDag } from "@millrace/core";
export default defineDag({ id: "stamp" }, (dag) => {
  dag.task("stamp", {}, (_, ctx) => ctx.log.info("Entered at " + Date.now()));
});`;

async function post(url: string, body: object, token?: string): Promise<Record<string, string>> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as Record<string, string>;
}

export const restTrigger: Measurement = {
  name: "rest-trigger",
  summary: "From sending a REST trigger to the first line of the task",
  kind: "quick",
  async run(context) {
    const password = crypto.randomUUID();
    const project = createProject(
      context,
      { "dags/stamp.ts": STAMP },
      { MILLRACE_ADMIN_PASSWORD: password },
    );
    const { url } = await startStandalone(project);
    const { access_token: token } = await post(`${url}/auth/token`, {
      username: "admin",
      password,
    });
    const query = openStore(context, project);

    const [, ...times] = await repeat(1 + context.sized(15), async () => {
      const sent = Date.now();
      const run = await post(`${url}/api/v2/dags/stamp/dagRuns`, { logical_date: null }, token);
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
