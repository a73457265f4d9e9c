import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { newDatabase, postgresUrl, query } from "./postgres.ts";
import { bin, createProject } from "./project.ts";
import { stores } from "./server.ts";

const dag = (id, word) =>
  `export default defineDag({ id: "${id}" }, (dag) => { dag.task("t", { word: "${word}" }, ({ word }) => note("ran", word)); });`;
const ids = async (project, ...flags) =>
  (await project.json("dags", "list", ...flags)).map(({ dag_id }) => dag_id);

async function stop({ child, done }) {
  child.kill("SIGTERM");
  await done;
}

describe.skipIf(!postgresUrl)("with a second checkout on the same database", () => {
  async function checkouts() {
    const url = await newDatabase();
    const settings = { MILLRACE_DATABASE_URL: url };
    const production = createProject(
      { "sales.ts": dag("sales", "deployed"), "billing.ts": dag("billing", "billed") },
      settings,
    );
    const laptop = createProject(
      {
        "sales.ts": dag("sales", "draft"),
        "new.ts": `export default defineDag({ id: "new", schedule: "@once", pausedOnCreation: false }, (dag) => { dag.add("t", triggerDag, { dagId: "sales" }); });`,
      },
      settings,
    );
    return { url, production, laptop, scheduler: await production.scheduler() };
  }

  test("its commands change no code, and its tests run its own", async () => {
    const { production, laptop, scheduler } = await checkouts();
    expect(await ids(laptop)).toEqual(["billing", "sales"]);
    await stop(scheduler);
    expect(await ids(laptop, "--local")).toEqual(["new", "sales"]);
    await laptop.ok("dags", "test", "new");
    await laptop.ok("tasks", "test", "sales", "t");
    expect(laptop.notes("ran")).toEqual(["draft", "draft"]);
    expect((await laptop.ok("tasks", "render", "sales", "t")).stdout).toContain("draft");
    expect(await ids(laptop)).toEqual(["billing", "sales"]);

    const [[tested], [lacking]] = await Promise.all(
      ["sales", "new"].map((id) => laptop.json("dags", "list-runs", id)),
    );
    for (const refused of await Promise.all([
      laptop.run("dags", "trigger", "new"),
      laptop.run("tasks", "clear", "new", "--run-id", lacking.run_id, "-y"),
      laptop.run("tasks", "clear", "sales", "--run-id", tested.run_id, "--keep-version", "-y"),
    ]))
      expect(refused.code).toBe(1);
    expect((await laptop.ok("why", "new")).stdout).toContain("is not deployed");

    await production.scheduler();
    await laptop.ok("dags", "trigger", "sales", "--wait");
    expect(production.notes("ran")).toEqual(["deployed"]);
    // Once it is deployed, a DAG that was only tested starts as any new one does.
    production.write("dags/new.ts", laptop.read("dags/new.ts"));
    await expect.poll(() => production.notes("ran")).toEqual(["deployed", "deployed"]);
  });

  test("a second scheduler leaves the code alone, and the first mends a store that differs from its files", async () => {
    const { url, production, laptop } = await checkouts();
    laptop.write(".millrace/secret.key", production.read(".millrace/secret.key"));
    const second = await laptop.scheduler();
    expect(second.output).toContain("takes over when it stops");
    await query(
      url,
      `set search_path = millrace; update dag set status = 'missing';
      delete from dag_file where path = 'dags/billing.ts'; delete from dag_declaration where dag_id = 'billing'`,
    );
    await expect
      .poll(() => query(url, "select dag_id, status from millrace.dag order by 1"), {
        interval: 200,
      })
      .toEqual([
        { dag_id: "billing", status: "active" },
        { dag_id: "sales", status: "active" },
      ]);
    expect(await query(url, "select 1 from millrace.dag_version")).toHaveLength(2);
  });
});

test("a swapped link is followed, also once the old release is deleted", async () => {
  const project = createProject();
  mkdirSync(project.path("state"));
  for (const release of ["r1", "r2"]) {
    project.write(`${release}/node_modules/word/package.json`, "{}");
    project.write(`${release}/node_modules/word/index.js`, `module.exports = "${release}";`);
    project.write(
      `${release}/dags/d.ts`,
      `import { defineDag } from "@millrace/core"; import word from "word"; import { appendFileSync } from "node:fs";
      export default defineDag({ id: "d", schedule: { every: "1s" }, pausedOnCreation: false }, (dag) => {
        dag.task("t", {}, () => appendFileSync(${JSON.stringify(project.path("ran"))}, [word, import.meta.dirname, process.cwd()].join() + "\\n"));
      });`,
    );
    symlinkSync("../state", project.path(`${release}/.millrace`));
  }
  const seen = (release) =>
    [release, project.path(`${release}/dags`), project.path(release)].join();
  const current = project.path("current");
  symlinkSync("r1", current);
  await project.scheduler({ cwd: current, env: { MILLRACE_HOME: current } });
  await expect.poll(() => project.notes("ran")).toContain(seen("r1"));

  symlinkSync("r2", project.path("next"));
  renameSync(project.path("next"), current);
  rmSync(project.path("r1"), { recursive: true });
  await expect.poll(() => project.notes("ran")).toContain(seen("r2"));
});

test("a stale copy does not run while a file is away", async () => {
  const project = createProject({ "sales.ts": dag("sales", "new") });
  await project.scheduler();
  project.writeDag("old.ts", dag("sales", "stale"));
  await ids(project);
  renameSync(project.path("dags/sales.ts"), project.path("away"));
  expect((await project.run("dags", "trigger", "sales")).code).toBe(1);
  renameSync(project.path("away"), project.path("dags/sales.ts"));
  await project.ok("dags", "trigger", "sales", "--wait");
  expect(project.notes("ran")).toEqual(["new"]);
});

test.each(stores)(
  "on %s, a command in a task reaches the task's database or refuses",
  async (name, create) => {
    const settings = await create();
    const project = createProject(
      {
        "d.ts": `import { spawnSync } from "node:child_process";
      export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => {
        const set = (key, options) => note("codes", spawnSync(process.execPath, [${JSON.stringify(bin)}, "variables", "set", key, "1"], options).status);
        set("anywhere", { cwd: "/" });
        set("other", { env: { ...process.env, MILLRACE_HOME: "other" } });
        if (process.platform === "linux") set("bare", { env: {}, cwd: "other" });
        else note("codes", 1);
      }); });`,
      },
      settings,
    );
    project.write("other/dags/keep.txt");
    await project.ok("dags", "test", "d");
    expect(project.notes("codes")).toEqual([name === "SQLite" ? "0" : "1", "1", "1"]);
    expect(project.has("other/.millrace")).toBe(false);
    expect(project.has(".millrace/millrace.db")).toBe(name === "SQLite");

    if (name === "Postgres") {
      project.write(".env", `MILLRACE_DATABASE_URL=${settings.MILLRACE_DATABASE_URL}`);
      await project.ok("dags", "test", "d");
    }
    expect((await project.ok("variables", "get", "anywhere")).stdout).toBe("1\n");
  },
);

test("a command in a task makes no key of its own where the scheduler's was withheld", async () => {
  const project = createProject(
    {
      "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.add("t", bash, { command: sh\`\${process.execPath} \${${JSON.stringify(bin)}} variables set cursor 1\` }); });`,
    },
    { MILLRACE_SECRET_KEY: "k".repeat(32) },
  );
  expect((await project.run("dags", "test", "d")).output).toContain(
    "do not inherit MILLRACE_SECRET_KEY",
  );
  expect(project.has(".millrace/secret.key")).toBe(false);
});
