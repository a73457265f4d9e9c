import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { percentile, until } from "../harness/timing.ts";
import type { Figure, Measurement, Target } from "../measurement.ts";

const MINUTE_MS = 60_000;

/** Loading takes about this long for each file, and the scheduler then has most of a minute's notice. */
const LOAD_MS = 80;
const NOTICE_MS = 55_000;

const dueOnce = (id: string, due: number): string => {
  const start = new Date(due - MINUTE_MS).toISOString();
  return `import { defineDag } from "@millrace/core";
export default defineDag({ id: "${id}", schedule: "* * * * *", startDate: "${start}", endDate: "${start}", pausedOnCreation: false }, (dag) => {
  dag.task("stamp", {}, (_, ctx) => ctx.log.info("Entered at " + Date.now()));
});`;
};

const spread = (label: string, values: number[], worst?: Target): Figure[] =>
  Object.entries({ median: 0.5, "99th percentile": 0.99, worst: 1 }).map(([name, share]) => ({
    label: `${label}, ${name}`,
    value: percentile(values, share),
    unit: "ms",
    target: share === 1 ? worst : undefined,
  }));

export const dueTogether: Measurement = {
  name: "due-together",
  summary: "How late runs start when 1,000 DAGs in 1,000 files fall due in the same minute",
  kind: "long",
  async run(context) {
    const count = context.sized(1000);
    const project = createProject(context, {});
    const due = Math.ceil((Date.now() + count * LOAD_MS + NOTICE_MS) / MINUTE_MS) * MINUTE_MS;
    for (let index = 0; index < count; index++)
      project.write(`dags/due_${index}.ts`, dueOnce(`due_${index}`, due));
    await project.run("dags", "list");
    await startScheduler(project);
    const query = openStore(context, project);
    const noticeMs = due - Date.now();
    context.say(`Waiting for ${new Date(due).toISOString()}`);
    await sleep(Math.max(0, noticeMs));
    const ended = "select count(ended_at) as count from run";
    await until("a run of every DAG", async () => (await query(ended))[0]!.count! >= count, {
      everyMs: 500,
    });

    const runs = await query<{ started_at: number; lines: string }>(`select started_at, lines
      from run join log_chunk on log_chunk.run = run.id where run_after = ${due} and state = 'success'
        and lines like '%Entered at%'`);
    assert.equal(runs.length, count);
    return [
      { label: "from the scheduler's start to that minute", value: noticeMs, unit: "ms" },
      ...spread(
        `stored start of ${count} runs`,
        runs.map((run) => run.started_at - due),
      ),
      ...spread(
        "first line of their tasks",
        runs.map((run) => Number(/Entered at (\d+)/.exec(run.lines)![1]) - due),
        { atMost: 30_000 },
      ),
    ];
  },
};
