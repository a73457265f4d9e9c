// A project whose Python has Airflow.
import { cpSync } from "node:fs";
import { createProject } from "../project.ts";
import { ADMIN_PASSWORD } from "../server.ts";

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
