// A project whose Python has Airflow.
import { cpSync } from "node:fs";
import { expect } from "vitest";
import { createProject } from "../project.ts";
import { ADMIN_PASSWORD, listen } from "../server.ts";

/** The interpreters, newest Airflow first. `npm test` says how to get them. */
export const airflows = process.env.MILLRACE_TEST_AIRFLOW?.split(":") ?? [];

export function airflowProject(python, settings = {}) {
  return createProject(
    {},
    { MILLRACE_PYTHON: python, MILLRACE_ADMIN_PASSWORD: ADMIN_PASSWORD, ...settings },
  );
}

export function copySamples(project) {
  for (const folder of ["dags", "plugins"])
    cpSync(new URL(folder, import.meta.url), project.path(folder), { recursive: true });
}

/** Starts the scheduler, and gives functions that start runs and read them over HTTP. */
export async function serve(project) {
  // With a queue, `standalone` would take some of the tasks itself.
  const isQueued = project.env.MILLRACE_EXECUTOR === "queue";
  if (isQueued) await project.scheduler();
  const server = await listen(project, isQueued ? "webserver" : "standalone");
  const api = await server.signIn("admin", ADMIN_PASSWORD);
  const get = async (path) => (await api(`GET ${path}`)).body;
  const until = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });
  const reader = (path) => ({
    path,
    async states() {
      const rows = (await get(`${path}/taskInstances?limit=100`)).task_instances;
      const nameOf = (row) => row.task_id + (row.map_index < 0 ? "" : `[${row.map_index}]`);
      return Object.fromEntries(rows.map((row) => [nameOf(row), row.state]));
    },
    xcom: async (taskId, key = "return_value") =>
      (await get(`${path}/taskInstances/${taskId}/xcomEntries/${key}`)).value,
    log: async (taskId) => (await api(`GET ${path}/taskInstances/${taskId}/logs/1`)).text,
  });
  async function ended(path) {
    await until(async () => (await get(path)).state).toMatch(/success|failed/);
    return { ...reader(path), state: (await get(path)).state };
  }
  async function run(dagId, fields = {}) {
    const { body } = await api(`POST dags/${dagId}/dagRuns`, { logical_date: null, ...fields });
    expect(body).toHaveProperty("dag_run_id");
    return ended(`dags/${dagId}/dagRuns/${encodeURIComponent(body.dag_run_id)}`);
  }
  async function runsOf(dagId, count) {
    const list = async () => (await get(`dags/${dagId}/dagRuns?order_by=logical_date`)).dag_runs;
    await until(list).toHaveLength(count);
    const paths = (await list()).map(
      ({ dag_run_id }) => `dags/${dagId}/dagRuns/${encodeURIComponent(dag_run_id)}`,
    );
    return Promise.all(paths.map(ended));
  }
  return { server, api, get, until, reader, ended, run, runsOf };
}
