import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { pollsDue } from "../src/loader/staleness.ts";
import { findPackageChanges, pinPackages, readPackageTree } from "../src/project/packages.ts";
import { createProject } from "./project.ts";

const READS = {
  sync: 'fs.readFileSync("in/sync", "utf8")',
  promise: 'await fs.promises.readFile(new URL("../in/promise", import.meta.url), "utf8")',
  callback:
    'await new Promise((done) => fs.readFile("in/callback", "utf8", (_, text) => done(text)))',
  stream: '(await fs.createReadStream("in/stream", "utf8").toArray()).join("")',
  handle:
    'await fs.promises.open("in/handle").then((file) => file.readFile("utf8").finally(() => file.close()))',
  descriptor: 'fs.readFileSync(fs.openSync("in/descriptor"), "utf8")',
  "required.json": 'createRequire(import.meta.url)("../in/required.json")',
  listing:
    'fs.readdirSync("list", { withFileTypes: true, recursive: true }).map((entry) => entry.parentPath + "/" + entry.name)',
  exists: 'fs.existsSync("flag")',
  size: 'fs.statSync("sized").size',
  env: "(process.loadEnvFile('shop.env'), process.env.SHOP_PIN.length)",
};

test("a run sees what its version read at load, however it was read, and no secret lies in clear", async () => {
  const project = createProject({
    "d.ts": `import { createRequire } from "node:module";
    if (!fs.existsSync("out")) fs.mkdirSync("out");
    const seen = [${Object.values(READS).join(", ")}].join(" ");
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => note("seen", seen + " " + fs.readFileSync("live", "utf8"))); });`,
  });
  const writeAll = (digit) => {
    for (const name of Object.keys(READS).slice(0, 7)) project.write(`in/${name}`, digit);
    rmSync(project.path("list"), { recursive: true, force: true });
    project.write(`list/deep/${digit}`);
    project.write("sized", "x".repeat(Number(digit)));
    project.write("shop.env", `SHOP_PIN=hunter-hunter${"!".repeat(Number(digit))}`);
    project.write("live", digit);
  };
  const first = "1 1 1 1 1 1 1 list/deep,list/deep/1 false 1 14";
  writeAll("1");
  await project.scheduler();
  await project.ok("dags", "trigger", "d", "-r", "old", "--wait");
  writeAll("2");
  project.write("flag");
  await project.ok("dags", "trigger", "d", "--wait");
  expect(project.notes("seen")).toEqual([
    `${first} 1`,
    "2 2 2 2 2 2 2 list/deep,list/deep/2 true 2 15 2",
  ]);

  // A worker has none of the files.
  for (const name of ["in", "list", "sized"]) rmSync(project.path(name), { recursive: true });
  project.writeDag("d.ts", 'export default defineDag({ id: "d" }, () => {});');
  await project.ok("tasks", "clear", "d", "--run-id", "old", "--keep-version", "-y");
  await expect.poll(() => project.notes("seen")[2]).toBe(`${first} 2`);

  expect((await project.run("db", "backup")).stderr).toContain("secret.key");
  const secret = "SHOP_PIN=hunter-hunter!";
  for (const entry of readdirSync(project.path(".millrace"), {
    recursive: true,
    withFileTypes: true,
  })) {
    const text = entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "latin1") : "";
    expect([text.includes("hunter-hunter"), text.includes(btoa(secret).slice(0, 24))]).toEqual([
      false,
      false,
    ]);
  }
});

test("a task sees the same folders, links, times and errors as the load did", async () => {
  const project = createProject({
    "d.ts": `const seen = fs.readdirSync("in", { withFileTypes: true }).map((entry) => {
      const stats = fs.statSync("in/" + entry.name, { throwIfNoEntry: false });
      return [entry.name, entry.isSymbolicLink(), stats?.mtime, stats?.isFile() && stats.mode];
    });
    seen.push(fs.readdirSync("tree").filter((name) => fs.statSync("tree/" + name).isDirectory()));
    seen.push(fs.readdirSync("in/link"), fs.readdirSync("deep", { recursive: true }));
    for await (const entry of await fs.promises.opendir("in")) seen.push(entry.parentPath);
    await fs.promises.readFile("none").catch((error) => seen.push(error.path, error.message));
    note("seen", JSON.stringify(seen));
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => {}); });`,
  });
  for (const name of ["in/eu/a", "in/run.sh", "tree/unlisted/b", "deep/c"]) project.write(name);
  chmodSync(project.path("in/run.sh"), 0o750);
  for (const name of ["in/eu", "in/run.sh"]) utimesSync(project.path(name), 1e9, 1e9);
  symlinkSync("eu", project.path("in/link"));
  symlinkSync("gone", project.path("in/dangling"));
  symlinkSync("../in/eu", project.path("deep/link"));
  await project.ok("dags", "test", "d");
  const [atLoad, ...inTasks] = project.notes("seen");
  expect(inTasks).toEqual([atLoad]);
});

test("a run gets the answers that its version's commands gave, however they were started", async () => {
  const project = createProject({
    "d.ts": `import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
    import { promisify } from "node:util";
    import probe from "probe";
    const failure = (call) => { try { call(); } catch (error) { return error.status + ":" + error.stdout; } };
    const seen = [
      execSync("cat rate"),
      execFileSync("sh", ["read.sh"], { encoding: "utf8" }),
      spawnSync("cat", [process.cwd() + "/rate"]).stdout,
      failure(() => execSync("cat rate; exit $(cat rate)")),
      (await promisify(exec)("cat rate >&2")).stderr,
      await new Promise((done) => execFile("sh", ["-c", "exit $(cat rate)"], (error) => done(error.code))),
      Buffer.concat(await spawn("sh", ["read.sh"]).stdout.toArray()),
      probe,
    ].join(" ");
    execSync("touch made");
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => note("seen", seen + " " + fs.existsSync("made"))); });`,
  });
  // What a package asks about the machine as it starts is asked on each machine.
  install(
    project,
    "probe",
    "1.0.0",
    'module.exports = require("child_process").execSync("cat cpu");',
  );
  project.write("read.sh", "cat rate");
  for (const name of ["rate", "cpu"]) project.write(name, "1");
  const first = await project.scheduler();
  await project.ok("dags", "trigger", "d", "-r", "old", "--wait");
  for (const name of ["rate", "cpu"]) project.write(name, "2");
  await project.ok("dags", "trigger", "d", "--wait");
  expect(project.notes("seen")).toEqual(["1 1 1 1:1 1 1 1 1 true", "2 2 2 2:2 2 2 2 2 true"]);

  first.child.kill();
  await first.done;
  for (const name of ["rate", "made"]) rmSync(project.path(name));
  project.writeDag("d.ts", 'export default defineDag({ id: "d" }, () => {});');
  await project.scheduler();
  await project.ok("tasks", "clear", "d", "--run-id", "old", "--keep-version", "-y");
  await expect.poll(() => project.notes("seen")[2]).toBe("1 1 1 1:1 1 1 1 2 true");
});

function borrow(project, scope, from) {
  mkdirSync(project.path("node_modules"), { recursive: true });
  const installed = new URL(`${from}node_modules/${scope}`, import.meta.url);
  symlinkSync(installed, project.path(`node_modules/${scope}`));
}

test("a run fails rather than see other contents of a file that native code read at load", async () => {
  const project = createProject({
    "d.ts": `import { DatabaseSync } from "@photostructure/sqlite";
    const rate = new DatabaseSync("rates.db").prepare("select rate from rates").get().rate;
    new DatabaseSync("loads.db").exec("create table if not exists loads (n); insert into loads values (1)");
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => note("seen", rate)); });`,
  });
  borrow(project, "@photostructure", "../");
  const rates = new DatabaseSync(project.path("rates.db"));
  onTestFinished(() => rates.close());
  rates.exec("create table rates (rate); insert into rates values (1)");
  const first = await project.scheduler();
  await project.ok("dags", "trigger", "d", "-r", "old", "--wait");
  first.child.kill();
  await first.done;

  rates.exec("update rates set rate = 2");
  await project.scheduler();
  await project.ok("dags", "trigger", "d", "--wait");
  await project.ok("tasks", "clear", "d", "--run-id", "old", "--keep-version", "-y");
  await expect
    .poll(async () => (await project.run("tasks", "logs", "d", "t", "old")).stdout)
    .toContain("hands ./rates.db to native code");
  expect(project.notes("seen")).toEqual(["1", "2"]);
});

test("a new match of a pattern that DuckDB read at load makes a new version", async () => {
  const project = createProject({
    "d.ts": `import { DuckDBInstance } from "@duckdb/node-api";
    const db = await (await DuckDBInstance.create()).connect();
    const [[total]] = (await db.runAndReadAll("select sum(n) from read_csv('in/*.csv')")).getRowsJson();
    export default defineDag({ id: "total_" + total }, () => {});`,
  });
  borrow(project, "@duckdb", "../../../packages/transforms/");
  project.write("in/a.csv", "n\n1\n");
  await project.scheduler();
  expect((await project.ok("dags", "list")).stdout).toContain("total_1");
  project.write("in/b.csv", "n\n5\n");
  expect((await project.ok("dags", "list")).stdout).toContain("total_6");
});

test("a top level that hears from its own thread or fork is refused", async () => {
  const heard = (start) => `import { fork } from "node:child_process";
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    await once(${start}, "message");`;
  const project = createProject({
    "fork.ts": heard('fork("answer.cjs")'),
    "thread.ts": heard('new Worker("./answer.cjs")'),
  });
  project.write(
    "answer.cjs",
    'process.send?.(1); require("worker_threads").parentPort?.postMessage(1);',
  );
  const { stdout } = await project.run("dags", "list-import-errors");
  expect(stdout.match(/takes a message from a thread/g)).toHaveLength(2);
});

test("files that ask a command are polled, and at most one a second", () => {
  const state = (isPolled) => ({ context: { isPolled }, loadedAt: 0 });
  const due = (count, now, isPolled = true) =>
    pollsDue(
      Array.from({ length: count }, () => state(true)),
      now,
    )(state(isPolled));
  expect([due(1, 29_000), due(1, 30_000), due(1, 30_000, false)]).toEqual([false, true, false]);
  expect([due(100, 99_000), due(100, 100_000)]).toEqual([false, true]);
});

test("a package that comes with the runner is compared by its version", () => {
  const project = createProject();
  const [home, runner] = [project.path("home"), project.path("runner")];
  const bring = (version) =>
    project.write("runner/node_modules/rates/package.json", JSON.stringify({ version }));
  bring("1.0.0");
  const pins = pinPackages(readPackageTree(home, ["rates"], { folder: runner, core: "" }));
  expect(findPackageChanges({ home, runner }, pins, new Map())).toEqual([]);
  bring("2.0.0");
  expect(findPackageChanges({ home, runner }, pins, new Map())).toEqual([
    { name: "rates", pinned: "1.0.0", installed: "2.0.0" },
  ]);
});

test("a project in another folder sees the recorded files, by their full path and from outside it", async () => {
  const [project, moved] = [createProject(), createProject()];
  const paths = JSON.stringify([project.path("app/inside"), "../outside"]);
  project.writeDag(
    "../app/dags/d.ts",
    `const seen = ${paths}.map((path) => fs.readFileSync(path, "utf8")).join();
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => console.log("saw", seen)); });`,
  );
  for (const name of ["app/inside", "outside"]) project.write(name, "old");
  await project.start(["dags", "list"], { env: { MILLRACE_HOME: "app" } }).done;
  project.write("app/inside", "new");
  moved.write("app/empty");
  renameSync(project.path("app/.millrace"), moved.path("app/.millrace"));
  const test = moved.start(["dags", "test", "d"], { env: { MILLRACE_HOME: "app" } });
  expect((await test.done).output).toContain("saw old,old");
});

test("a file that walks the project is not loaded again for Millrace's own files", async () => {
  const project = createProject({
    "d.ts": 'fs.readdirSync(".millrace", { recursive: true }); note("loads", 1);',
  });
  await project.ok("dags", "list");
  project.write(".millrace/files/run/out.csv");
  await project.ok("dags", "list");
  expect(project.notes("loads")).toEqual(["1"]);
});

test("reading more than the limit at load is refused by the file's name", async () => {
  const project = createProject({
    "d.ts": 'fs.readFileSync("big.csv"); export default defineDag({ id: "d" }, () => {});',
  });
  project.write("big.csv", "x".repeat(17 * 1024 * 1024));
  expect((await project.run("dags", "list-import-errors")).stdout).toMatch(
    /limit of 16 MiB.*big\.csv/,
  );
});

function install(project, name, version, code, dependencies = {}) {
  project.write(`node_modules/${name}/index.js`, code);
  project.write(
    `node_modules/${name}/package.json`,
    JSON.stringify({ name, version, dependencies }),
  );
}

test("an upgrade of an indirect dependency reaches new runs, and fails a run that would mix the two", async () => {
  const project = createProject({
    "d.ts": `import rates from "rates";
    export default defineDag({ id: "d", defaultArgs: { onFailure: ({ error }) => note("alerts", error.message) } }, (dag) => {
      const first = dag.task("first", {}, async (_, ctx) => { note("began"); await until("go"); note(ctx.runId, rates.lazy()); });
      dag.task("second", { first }, (_, ctx) => note(ctx.runId, rates.lazy()));
    });`,
  });
  install(project, "rates", "1.0.0", 'exports.lazy = () => require("table");', { table: "*" });
  install(project, "table", "1.0.0", "module.exports = 1;");
  await project.scheduler();
  const old = project.run("dags", "trigger", "d", "-r", "old", "--wait");
  await expect.poll(() => project.has("began")).toBe(true);
  install(project, "table", "2.0.0", "module.exports = 2;");
  project.write("go");
  expect((await old).code).toBe(1);
  expect((await old).output).toContain("millrace tasks clear d --run-id old\n");
  await expect
    .poll(() => project.read("alerts"))
    .toContain("table 1.0.0, but 2.0.0 is installed now");

  await project.ok("dags", "trigger", "d", "-r", "new", "--wait");
  install(project, "table", "2.0.0", "module.exports = 'patched';");
  await project.ok("dags", "trigger", "d", "-r", "patched", "--wait");
  expect([project.notes("new"), project.notes("patched")]).toEqual([
    ["2", "2"],
    ["patched", "patched"],
  ]);
});

test("a run that falls due while its file loads onto upgraded packages waits for that", async () => {
  const project = createProject({
    "d.ts": `import rate from "rate"; if (rate === 2) { await until("go"); }
    export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, () => note("ran", rate)); });`,
  });
  install(project, "rate", "1.0.0", "module.exports = 1;");
  await project.ok("dags", "trigger", "d");
  install(project, "rate", "2.0.0", "module.exports = 2;");
  await project.scheduler();
  project.write("go");
  await expect.poll(() => project.notes("ran")).toEqual(["2"]);
});

test("no version is made of an install that is halfway", async () => {
  const project = createProject({
    "d.ts": 'import "rates"; export default defineDag({ id: "d" }, () => {});',
  });
  const errors = async () => (await project.run("dags", "list-import-errors")).stdout;
  install(project, "rates", "1.0.0", "", { table: "*" });
  expect(await errors()).toContain("rates is not completely installed");
  install(project, "table", "1.0.0", "");
  mkdirSync(project.path("node_modules/.table-a1B2c3D4"));
  expect(await errors()).toContain("table is not completely installed");
  rmSync(project.path("node_modules/.table-a1B2c3D4"), { recursive: true });
  await project.ok("dags", "list-import-errors");
});
