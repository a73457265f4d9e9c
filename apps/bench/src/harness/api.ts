import type { Context } from "../measurement.ts";
import { createProject, type Project, type Settings, startStandalone } from "./project.ts";

/** Calls a route such as "POST /api/v2/backfills", and throws unless it succeeds. */
export type Call = (route: string, body?: object) => Promise<Record<string, string>>;

/** Starts `standalone` in a new project, and signs in as its admin. */
export async function startWithApi(
  context: Context,
  files: Readonly<Record<string, string>>,
  settings: Settings = {},
): Promise<{ project: Project; call: Call }> {
  const password = crypto.randomUUID();
  const project = createProject(context, files, { ...settings, MILLRACE_ADMIN_PASSWORD: password });
  const { url } = await startStandalone(project);
  return { project, call: await signIn(url, password) };
}

/** Signs in as the admin. Airflow's API takes the same request. */
export async function signIn(url: string, password: string): Promise<Call> {
  const headers: Record<string, string> = { "content-type": "application/json" };
  const call: Call = async (route, body) => {
    const [method, path] = route.split(" ");
    const response = await fetch(`${url}${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok)
      throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Record<string, string>;
  };
  const { access_token } = await call("POST /auth/token", { username: "admin", password });
  headers.authorization = `Bearer ${access_token}`;
  return call;
}
