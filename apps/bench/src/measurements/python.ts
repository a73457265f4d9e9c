import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { signIn } from "../harness/api.ts";
import { openStore } from "../harness/database.ts";
import { needProcessFigures, processTree, pssMb } from "../harness/process-tree.ts";
import { startProgram } from "../harness/programs.ts";
import { createProject, startScheduler, startStandalone } from "../harness/project.ts";
import { median, repeat, until } from "../harness/timing.ts";
import { filesOf, pythonChain, timeWorkload } from "../harness/workloads.ts";
import { type Context, type Measurement, Skipped } from "../measurement.ts";
import { peerFile } from "./peers.ts";

/** The interpreter of `--python`, or else of `--airflow`, if it can import this. */
export async function pythonWith(context: Context, module: string): Promise<string> {
  const { python, airflow } = context.options;
  const code = `import importlib.util as u; assert u.find_spec('${module}')`;
  for (const program of [python, airflow && `${airflow}/bin/python`]) {
    const hasIt = (one: string) => startProgram(context, [one, "-c", code]).succeeded();
    if (
      program &&
      (await hasIt(program).then(
        () => true,
        () => false,
      ))
    )
      return program;
  }
  throw new Skipped(`give --python FILE, a Python that has ${module}.`);
}

export const pythonTasks: Measurement = {
  name: "python-tasks",
  summary: "A chain of 20 Python functions in a TypeScript DAG, under a scheduler on SQLite",
  kind: "quick",
  async run(context) {
    const settings = { MILLRACE_PYTHON: await pythonWith(context, "pandas") };
    const hop = 'def hop(hops):\n    print("Did hop", hops)\n    return hops + 1\n';
    const [plain, heavy] = [pythonChain("plain"), pythonChain("with_pandas")];
    const sources = { "dags/plain.py": hop, "dags/with_pandas.py": `import pandas\n${hop}` };
    const project = createProject(context, { ...filesOf(plain, heavy), ...sources }, settings);
    await startScheduler(project);
    const query = openStore(context, project);
    const figure = async (label: string, work: typeof plain) => ({
      label,
      value: (await timeWorkload(project, query, work)) / work.tasks,
      unit: "ms",
      target: { atMost: 15 },
    });
    return [await figure("chain, per hop", plain), await figure("with pandas imported", heavy)];
  },
};

export const airflowDags: Measurement = {
  name: "airflow-dags",
  summary: "The DAG files that Airflow is measured on, under `standalone` on SQLite",
  kind: "quick",
  async run(context) {
    needProcessFigures();
    const folder = peerFile("airflow/dags");
    const files = readdirSync(folder)
      .filter((name) => name.endsWith(".py"))
      .map((name) => [`dags/${name}`, readFileSync(`${folder}/${name}`, "utf8")]);
    const password = crypto.randomUUID();
    const project = createProject(context, Object.fromEntries(files), {
      MILLRACE_PYTHON: await pythonWith(context, "airflow"),
      MILLRACE_ADMIN_PASSWORD: password,
    });
    const { pid, url } = await startStandalone(project);
    const call = await signIn(url, password);
    const query = openStore(context, project);
    await until(
      "the DAGs to load",
      async () => (await query("select 1 from dag")).length === files.length,
    );

    // The same wait as for Airflow.
    const idleMb = async (): Promise<number> => (
      await sleep(context.sized(20_000)), pssMb(processTree(pid))
    );
    const fresh = await idleMb();

    /** The median run's time from start to end, as for Airflow. The first run warms up. */
    async function runMs(dagId: string, tasks: number): Promise<number> {
      const [, ...times] = await repeat(1 + context.sized(5), async () => {
        const { dag_run_id } = await call(`POST /api/v2/dags/${dagId}/dagRuns`, {
          logical_date: null,
        });
        const ended = async () =>
          (
            await query(`select ended_at - started_at as ms,
                (select count(*) from task_instance where run = run.id and state = 'success') as succeeded
              from run where dag_id = '${dagId}' and run_id = '${dag_run_id}' and ended_at is not null`)
          )[0];
        const run = await until(`a run of ${dagId}`, ended, { everyMs: 200 });
        assert.equal(run.succeeded, tasks);
        return run.ms as number;
      });
      return median(times);
    }
    return [
      {
        label: "chain, per hop",
        value: (await runMs("bench_chain", 20)) / 20,
        unit: "ms",
        target: { atMost: 50 },
        versus: { key: "hop", airflow: 20 },
      },
      {
        label: "fan-out",
        value: (1000 * 100) / (await runMs("bench_fanout", 100)),
        unit: "tasks/s",
        target: { atLeast: 44 },
        versus: { key: "fan-out", airflow: 6 },
      },
      {
        label: "idle memory (PSS)",
        value: fresh,
        unit: "MB",
        target: { atMost: 247 },
        versus: { key: "idle-memory", airflow: 2 },
      },
      { label: "memory soon after work", value: await idleMb(), unit: "MB" },
    ];
  },
};
