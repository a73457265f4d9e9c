// Each folder in upgrade/fixtures holds stores that a release wrote, and what it answered about
// them. They are never edited: upgrade/record.mjs adds a folder for each release.
import { readdirSync, readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newDatabase, postgresUrl } from "./postgres.ts";
import { createProject } from "./project.ts";
import { listen } from "./server.ts";
import { ask, DAGS, FIXTURES, PASSWORD, restore, SECRET_KEY } from "./upgrade/recorded.mjs";

const releases = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));
const dialects = ["sqlite", ...(postgresUrl ? ["postgres"] : [])];

async function restoredProject(release, dialect) {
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

/** New fields may appear. */
async function expectAnswers(project, answers, { url, token }) {
  const run = async (...args) => (await project.ok(...args)).stdout;
  // The commands come last, since an export adds to the audit log.
  for (const kind of ["GET", "millrace"]) {
    const recorded = answers.filter(([question]) => question.startsWith(kind));
    const given = recorded.map(async ([question]) => [
      question,
      await ask(question, { home: project.home, url, token, run }),
    ]);
    expect(Object.fromEntries(await Promise.all(given))).toMatchObject(
      Object.fromEntries(recorded),
    );
  }
}

test.each(releases.flatMap((release) => dialects.map((dialect) => [release, dialect])))(
  "a store that %s wrote on %s reads the same, and its runs go on with their own code",
  async (release, dialect) => {
    const { project, token, answers } = await restoredProject(release, dialect);
    const server = await listen(project, "webserver");
    await expectAnswers(project, answers, { url: server.url, token });
    const api = await server.signIn("grace", PASSWORD);
    const states = async (dagId) =>
      (await api(`GET dags/${dagId}/dagRuns`)).body.dag_runs.map(({ state }) => state);
    const value = async (dagId, runId, taskId) =>
      (
        await api(
          `GET dags/${dagId}/dagRuns/${runId}/taskInstances/${taskId}/xcomEntries/return_value`,
        )
      ).body.value;

    project.write("dags/all.ts", DAGS.replace("old code", "new code"));
    project.write("go");
    await project.scheduler();
    await expect.poll(() => states("open")).toEqual(["success", "success"]);
    await expect.poll(() => states("history")).toEqual(["success", "success", "success"]);
    expect(await value("open", "started", "last")).toBe("Seoul 1,2 by old code");
    expect(await value("open", "queued", "last")).toBe("Lima 1,2 by new code");
    const { task_instances } = (await api("GET dags/open/dagRuns/started/taskInstances")).body;
    expect(
      task_instances
        .filter((task) => task.try_number > 1)
        .map((task) => [task.task_id, task.map_index])
        .sort(),
    ).toEqual([
      ["retried", -1],
      ["running", 1],
    ]);
    // Only the update that was waiting in the old store lets this run.
    await expect.poll(() => states("report")).toEqual(["success"]);

    const [{ dag_run_id: runId }] = (await api("GET dags/sales/dagRuns?state=success")).body
      .dag_runs;
    for (const { flags, code } of [
      { flags: ["--keep-version"], code: "old code" },
      { flags: [], code: "new code" },
    ]) {
      await project.ok("tasks", "clear", "sales", "--run-id", runId, "--yes", ...flags);
      await expect.poll(async () => (await states("sales")).sort()).toEqual(["failed", "success"]);
      expect(await value("sales", runId, "total")).toBe(`2+4 by ${code}`);
    }
    expect(await project.log("sales", "list", runId, "--try", "2")).toContain(
      "with ***; it's old code",
    );
  },
);
