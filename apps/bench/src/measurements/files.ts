// What it costs that each DAG file has processes of its own.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { median, until } from "../harness/timing.ts";
import type { Measurement } from "../measurement.ts";

/** Its one run is due as soon as it is unpaused. Each task logs the time at which its code began. */
const onceFile = (id: string, tasks: number): string => `import { defineDag } from "@millrace/core";
export default defineDag({ id: "${id}", schedule: "@once" }, (dag) => {
  let last = null;
  for (let step = 0; step < ${tasks}; step++)
    last = dag.task("step_" + step, { last }, (_, ctx) => ctx.log.info("Entered at " + Date.now()));
});`;

const onceFiles = (count: number, tasks: number): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`dags/once_${at}.ts`, onceFile(`once_${at}`, tasks)]),
  );

export const coldFile: Measurement = {
  name: "cold-file",
  summary: "From a run's start to its first task's code, for a file that no process has loaded",
  kind: "quick",
  async run(context) {
    const count = context.sized(9);
    const project = createProject(context, onceFiles(count, 1));
    await startScheduler(project);
    const query = openStore(context, project);
    const delays = [];
    for (let index = 0; index < count; index++) {
      await sleep(context.sized(700));
      await project.run("dags", "unpause", `once_${index}`);
      const run = await until("its run", async () => {
        const rows = await query<{ started_at: number; lines: string }>(`select started_at, lines
          from run join log_chunk on log_chunk.run = run.id
          where dag_id = 'once_${index}' and state = 'success' and lines like '%Entered at%'`);
        return rows[0];
      });
      delays.push(Number(/Entered at (\d+)/.exec(run.lines)![1]) - run.started_at);
    }
    return [
      { label: "median", value: median(delays), unit: "ms" },
      { label: "worst", value: Math.max(...delays), unit: "ms", target: { atMost: 150 } },
    ];
  },
};

export const sideBySide: Measurement = {
  name: "side-by-side",
  summary: "300 files that each run a 20-task chain at once",
  kind: "long",
  async run(context) {
    const [count, tasks] = [context.sized(300), 20];
    const project = createProject(context, onceFiles(count, tasks));
    await project.run("dags", "unpause", "--treat-dag-id-as-regex", "--yes", "once_.*");
    await startScheduler(project);
    const query = openStore(context, project);
    const { ms } = await until(
      "every run",
      async () => {
        const [all] = await query<{ count: number; ms: number }>(
          "select count(*) as count, max(ended_at) - min(started_at) as ms from run where state = 'success'",
        );
        return all!.count === count && all;
      },
      { everyMs: 500 },
    );
    const [tries] = await query(
      "select count(*) as count, count(distinct pid) as pids from task_try",
    );
    assert.equal(tries!.count, count * tasks);
    return [
      { label: "throughput", value: (1000 * count * tasks) / ms, unit: "tasks/s" },
      {
        label: "processes for each file",
        value: tries!.pids! / count,
        unit: "times",
        target: { atMost: 1.5 },
      },
    ];
  },
};
