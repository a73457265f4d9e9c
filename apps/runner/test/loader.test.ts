import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/store/open.ts";
import { findDag } from "../src/store/queries/dags.ts";
import { createProject } from "./project.ts";

const dag = (id, config = "") =>
  `export default defineDag({ id: "${id}", ${config} }, (dag) => { dag.task("t", {}, () => 1); });`;
const ids = async (project) => (await project.json("dags", "list")).map(({ dag_id }) => dag_id);

test("each bad file is named with its line and a remedy, while the others load", async () => {
  const project = createProject({
    "a_good.ts": dag("good"),
    "syntax.ts": "\n\nconst = 1;",
    "throws.ts": '\nthrow new Error("boom");',
    "exits.ts": "process.exit(3);",
    "cron.ts": `\n\n\n${dag("cron", 'schedule: "61 * * * *"')}`,
    "cycle.ts":
      'export default defineDag({ id: "cycle" }, (dag) => {\nconst a = dag.task("a", {}, () => 1);\nconst b = dag.task("b", { a }, () => 1);\ndag.chain(b, a);\n});',
    "copy.ts": `\n${dag("good")}`,
    "unexported.ts": `\n${dag("unexported").replace("export default ", "")}`,
    "package.ts": '\nimport pad from "not-installed"; pad();',
    "template.ts":
      'export default defineDag({ id: "template" }, (dag) => {\n\ndag.add("t", bash, { command: sh`echo {{ date_interval_start }}` });\n});',
    "imports_bad.ts": 'import "../lib/bad.ts";',
    "helper.ts": "export const answer = 42;",
    "skipped.test.ts": "throw 1;",
  });
  project.write("lib/bad.ts", "\nlet let;");
  const { code, stdout } = await project.run("dags", "list-import-errors", "-o", "json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout).map(({ error }) => error)).toEqual(
    [
      /^dags\/copy\.ts:2: .*"good" is also declared in dags\/a_good\.ts.*another id/,
      /^dags\/cron\.ts:4: .*61/,
      /^dags\/cycle\.ts:\d: .*cycle/,
      /^dags\/exits\.ts: .*exited with code 3.*Remove process\.exit/,
      /^lib\/bad\.ts:2: /,
      /^dags\/package\.ts:2: .*npm install not-installed/,
      /^dags\/syntax\.ts:3: Expected identifier.*Correct/,
      /^dags\/template\.ts:3: .*data_interval_start/s,
      /^dags\/throws\.ts:2: boom/,
      /^dags\/unexported\.ts:2: .*export default/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(await ids(project)).toEqual(["good"]);
  await project.ok("dags", "test", "good");
  expect(await project.run("dags", "test", "syntax.ts")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("dags/syntax.ts:3"),
  });
});

test("a file that hangs holds up no other, and is reported once its time is up", async () => {
  const project = createProject(
    { "a_spins.ts": "for (;;);", "b_waits.ts": 'await until("never");', "good.ts": dag("good") },
    { MILLRACE_LOAD_TIMEOUT: "1h" },
  );
  await project.ok("dags", "test", "good");
  const { stdout } = await project.start(["dags", "list-import-errors"], {
    env: { MILLRACE_LOAD_TIMEOUT: "500ms" },
  }).done;
  expect(stdout.match(/^dags\/\w+\.ts\n.*did not finish loading within 500ms/gm)).toHaveLength(2);
});

test("a scheduler follows new, edited, broken, moved and deleted files, and keeps their history", async () => {
  const project = createProject();
  const scheduler = await project.scheduler();
  const once = (id) =>
    `import { word } from "../word.ts"; export default defineDag({ id: ${id}, schedule: "@once", pausedOnCreation: false }, (dag) => { dag.task("t", {}, (_, ctx) => note("ran", ctx.dagId + word)); });`;
  project.write("word.ts", 'export const word = "!";');
  project.write("name.txt", "first");
  project.writeDag("one.ts", once('fs.readFileSync("name.txt", "utf8")'));
  await expect.poll(() => project.notes("ran")).toEqual(["first!"]);

  project.write("name.txt", "second");
  await expect.poll(() => project.notes("ran")).toEqual(["first!", "second!"]);

  project.write("word.ts", "export const word = ;");
  await expect.poll(() => scheduler.output).toContain("word.ts:1 (imported by dags/one.ts)");
  expect(await project.run("dags", "trigger", "second")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("fails to load"),
  });

  project.write("word.ts", 'export const word = "?";');
  renameSync(project.path("dags/one.ts"), project.path("dags/two.ts"));
  await project.ok("dags", "trigger", "second", "--wait");
  expect(project.notes("ran")).toEqual(["first!", "second!", "second?"]);

  rmSync(project.path("dags/two.ts"));
  expect(await ids(project)).toEqual([]);
  expect(await project.json("dags", "list-runs", "second")).toHaveLength(2);
});

test("a copy of a file does not take over its DAG, and gets it once the original is gone", async () => {
  const project = createProject({ "z.ts": dag("same") });
  await ids(project);
  project.writeDag("a copy.ts", dag("same"));
  expect(await project.json("dags", "list")).toMatchObject([{ relative_fileloc: "dags/z.ts" }]);
  rmSync(project.path("dags/z.ts"));
  expect(await project.json("dags", "list")).toMatchObject([
    { relative_fileloc: "dags/a copy.ts" },
  ]);
  await project.ok("dags", "list-import-errors");
});

test("a DAG finds its own folder, the project's packages, JSON, links and the environment", async () => {
  const project = createProject({
    "deep/where.ts": `import shout from "shout"; import data from "./data.json"; import { createRequire } from "node:module";
const require = createRequire(import.meta.url); enum Kind { A = "a" }
export default defineDag({ id: process.env.NAME }, (dag) => { dag.task("t", {}, () => {
  note("seen", [import.meta.dirname, __filename, new URL("x", import.meta.url).pathname, shout(data.word), require("shout")(Kind.A)].join());
  throw new Error("here");
}); });`,
  });
  project.write("dags/deep/data.json", '{"word": "hi"}');
  project.write("node_modules/shout/package.json", '{"name": "shout"}');
  project.write("node_modules/shout/index.js", "module.exports = (text) => text.toUpperCase();");
  project.write(".env", "NAME=from_file\n");
  mkdirSync(project.path("dags/loop"));
  symlinkSync(project.path("dags"), project.path("dags/loop/back"));
  expect(await ids(project)).toEqual(["from_file"]);
  const { stdout } = await project.start(["dags", "test", "given"], {
    env: { NAME: "given" },
    cwd: "/",
  }).done;
  expect(project.notes("seen")).toEqual([
    ["dags/deep", "dags/deep/where.ts", "dags/deep/x"].map(project.path).concat("HI", "A").join(),
  ]);
  expect(stdout).toContain(`${project.path("dags/deep/where.ts")}:5:`);
});

test("the listing commands read the files with no scheduler", async () => {
  const project = createProject({
    "weekly.ts": `export default defineDag({ id: "weekly", schedule: "30 6 * * Sat", startDate: "2999-01-01", defaultArgs: { owner: "data-team" } }, (dag) => {
      const start = dag.task("start", {}, () => 1);
      dag.task("end", { start }, () => 1);
    });`,
  });
  expect(await project.json("dags", "list")).toMatchObject([
    {
      dag_id: "weekly",
      fileloc: project.path("dags/weekly.ts"),
      owners: "data-team",
      is_paused: true,
    },
  ]);
  expect(await project.json("dags", "unpause", "weekly")).toEqual([
    { dag_id: "weekly", is_paused: false },
  ]);
  expect(
    (await project.ok("dags", "list", "--columns", "dag_id,is_paused", "-o", "yaml")).stdout,
  ).toBe("- dag_id: weekly\n  is_paused: false\n");
  expect((await project.ok("tasks", "list", "weekly")).stdout).toBe("start\nend\n");
  expect((await project.ok("dags", "show", "weekly")).stdout).toBe(
    'flowchart LR\n  t0["start"]\n  t1["end"]\n  t0 --> t1\n',
  );
  expect((await project.ok("dags", "next-execution", "weekly", "-n", "2")).stdout).toBe(
    "2999-01-12T06:30:00Z\n2999-01-19T06:30:00Z\n",
  );
  expect(await project.run("dags", "pause", "weakly")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining('Did you mean "weekly"'),
  });
  expect((await project.run("dags", "list", "--nonsense")).code).toBe(2);
  expect((await project.ok("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("a file that fails only in a command's environment does not stay broken for the scheduler", async () => {
  const project = createProject({
    "d.ts": `if (!process.env.REGION) throw new Error("No region."); ${dag("d")}`,
  });
  await project.scheduler({ env: { REGION: "eu" } });
  const store = await openDatabase(project.path(".millrace/millrace.db"));
  onTestFinished(() => store.close());
  const status = async () => (await findDag(store.db, "d"))?.status;
  await expect.poll(status).toBe("active");
  await project.run("dags", "list", "--local");
  await expect.poll(status).toBe("active");
});
