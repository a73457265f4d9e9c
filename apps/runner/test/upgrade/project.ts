import { readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { newDatabase } from "../postgres.ts";
import { createProject } from "../project.ts";
import { FIXTURES, restore, SECRET_KEY } from "./recorded.mjs";

/** A project whose store is as a release left it, with what that release answered. */
export async function restoredProject(release, dialect) {
  const read = (type) => readFileSync(join(FIXTURES, release, `${dialect}.${type}`), "utf8");
  const url = dialect === "postgres" ? await newDatabase() : "";
  const project = createProject(
    {},
    { MILLRACE_DATABASE_URL: url, MILLRACE_SECRET_KEY: SECRET_KEY },
  );
  // Without DAG files nothing is loaded, so that every answer comes from the old store.
  rmdirSync(project.path("dags"));
  await restore(read("sql"), project.home, url);
  return { project, ...JSON.parse(read("json")) };
}
