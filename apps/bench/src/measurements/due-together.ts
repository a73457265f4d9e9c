import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { percentile, until } from "../harness/timing.ts";
import type { Figure, Measurement, Target } from "../measurement.ts";

const MINUTE_MS = 60_000;

const minutely = (id: string): string => `import { defineDag } from "@millrace/core";
export default defineDag({ id: "${id}", schedule: "* * * * *", pausedOnCreation: false }, (dag) => {
  dag.task("stamp", {}, (_, ctx) => ctx.log.info("Entered at " + Date.now()));
});`;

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
    for (let index = 0; index < count; index++)
      project.write(`dags/due_${index}.ts`, minutely(`due_${index}`));
    await project.run("dags", "list");
    await startScheduler(project);
    const query = openStore(context, project);
    const allEnded = (condition: string): Promise<unknown> =>
      until(
        "a run of every DAG",
        async () =>
          (await query(`select count(ended_at) as count from run where ${condition}`))[0]!.count! >=
          count,
        { everyMs: 500 },
      );

    // Every DAG runs once at the start, for the minute that is already over.
    await allEnded("true");
    const due = Math.ceil(Date.now() / MINUTE_MS) * MINUTE_MS;
    context.say(`Waiting for ${new Date(due).toISOString()}`);
    await sleep(due - Date.now());
    await allEnded(`run_after = ${due}`);

    const runs = await query<{ started_at: number; lines: string }>(`select started_at, lines
      from run join log_chunk on log_chunk.run = run.id where run_after = ${due} and state = 'success'
        and lines like '%Entered at%'`);
    assert.equal(runs.length, count);
    return [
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
