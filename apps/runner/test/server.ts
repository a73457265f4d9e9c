// A project with a running server, called over HTTP as a script would.
import { expect } from "vitest";
import { newDatabase, postgresUrl } from "./postgres.ts";
import { createProject } from "./project.ts";

export const ADMIN_PASSWORD = "correct horse battery";

/** Each gives the settings for an empty database. */
export const stores = [
  ["SQLite", async () => ({})],
  ...(postgresUrl
    ? [["Postgres", async () => ({ MILLRACE_DATABASE_URL: await newDatabase() })]]
    : []),
];

export async function listen(project, command = "standalone", { port = "0", ...options } = {}) {
  const process = project.start([command, "--port", port], options);
  await expect.poll(() => process.output).toMatch(/Listening on \S+\n/);
  const url = /Listening on (\S+)/.exec(process.output)?.[1];

  /** `call("POST /path", body)`. A path with no leading slash is under /api/v2. */
  const client =
    (defaults = {}) =>
    async (route, body?, headers = {}) => {
      const [method, path] = route.split(" ");
      const response = await fetch(url + (path.startsWith("/") ? path : `/api/v2/${path}`), {
        method,
        headers: { "content-type": "application/json", ...defaults, ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = response.headers.get("content-type")?.startsWith("application/json");
      return {
        status: response.status,
        headers: response.headers,
        text,
        body: isJson && JSON.parse(text),
      };
    };
  const anonymous = client();
  const withToken = (token) =>
    Object.assign(client({ authorization: `Bearer ${token}` }), { token });
  const signIn = async (username, password) =>
    withToken((await anonymous("POST /auth/token", { username, password })).body.access_token);

  if (command === "standalone")
    await expect
      .poll(async () => (await anonymous("GET monitor/health")).body.scheduler.status)
      .toBe("healthy");
  return { process, url, client, anonymous, withToken, signIn };
}

export async function startServer(dags = {}, settings = {}) {
  const project = createProject(dags, { MILLRACE_ADMIN_PASSWORD: ADMIN_PASSWORD, ...settings });
  const server = await listen(project);
  const api = await server.signIn("admin", ADMIN_PASSWORD);
  const untilRun = (path, state) =>
    expect.poll(async () => (await api(`GET ${path}`)).body.state).toBe(state);
  return {
    ...server,
    project,
    api,
    untilRun,
    /** Triggers a run, waits for the state and gives the run's path. */
    run: async (dagId, runId, state, conf = {}) => {
      const body = { logical_date: null, dag_run_id: runId, conf };
      expect(await api(`POST dags/${dagId}/dagRuns`, body)).toMatchObject({ status: 200 });
      await untilRun(`dags/${dagId}/dagRuns/${runId}`, state);
      return `dags/${dagId}/dagRuns/${runId}`;
    },
  };
}
