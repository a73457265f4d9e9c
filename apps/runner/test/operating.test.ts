import { expect, test } from "vitest";
import { createProject } from "./project.ts";

const failsWith = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

test("pools hold tasks back, and why says so", async () => {
  const project = createProject({
    "d.ts": `export default defineDag({ id: "d", defaultArgs: { pool: "api" } }, (dag) => {
      for (const id of ["a", "b"]) dag.task(id, {}, () => until("go"));
    });`,
  });
  const why = async (...args) => (await project.ok("why", "d", ...args)).stdout;
  expect((await project.ok("dags", "trigger", "d", "-r", "r")).stderr).toContain(
    "No scheduler is running",
  );
  expect(await project.json("why", "d")).toMatchObject([{ kind: "no-scheduler" }]);
  await project.scheduler();
  await expect.poll(why).toContain('names the pool "api", which does not exist');

  await project.ok("pools", "set", "api", "1", "The shop");
  await expect.poll(() => why("r", "b")).toContain("its 1 slot is held by d.a");
  await project.ok("pools", "set", "api", "2");
  await expect
    .poll(() => project.json("pools", "get", "api"))
    .toMatchObject([{ slots: 2, occupied_slots: 2, description: "The shop" }]);

  await project.ok("pools", "export", "pools.json");
  await project.ok("pools", "delete", "api");
  expect(await project.run("pools", "get", "api")).toMatchObject(failsWith('no pool "api"'));
  await project.ok("pools", "import", "pools.json");
  expect(await project.json("pools", "list")).toMatchObject([
    { name: "api", slots: 2 },
    { name: "default_pool" },
  ]);
  expect(await project.run("pools", "delete", "default_pool")).toMatchObject(
    failsWith("cannot be deleted"),
  );
  expect(await project.run("why", "d", "r", "nope")).toMatchObject(failsWith('no task "nope"'));
});

test("backfills are previewed, cancelled, listed and watched", async () => {
  const project = createProject({
    "d.ts": `export default defineDag({ id: "d", schedule: "@daily", timezone: "Asia/Seoul" }, (dag) => {
      dag.task("a", {}, (_, ctx) => { note("days", ctx.ds); if (ctx.ds.endsWith("02") && ctx.tryNumber === 1) throw new Error("No."); });
    });`,
  });
  const create = [
    "backfill",
    "create",
    "--dag-id",
    "d",
    "--from-date",
    "2024-01-01",
    "--to-date",
    "2024-01-03",
  ];
  const planned = await project.json(...create, "--dry-run");
  expect(planned.map((row) => new Date(row.data_interval_start).toISOString())).toEqual(
    ["2023-12-31", "2024-01-01", "2024-01-02"].map((day) => `${day}T15:00:00.000Z`),
  );
  expect(await project.json(...create)).toMatchObject([{ id: 1, queued: 3 }]);
  expect(await project.json("backfill", "cancel", "1")).toMatchObject([
    { state: "cancelled", queued: 0 },
  ]);

  await project.scheduler();
  expect(await project.run(...create, "--wait")).toMatchObject(
    failsWith("█] 3/3 ended, 0 running, 1 failed"),
  );
  expect((await project.ok(...create)).stderr).toContain("There is nothing to fill");
  await project.ok(...create, "--reprocess-behavior", "failed", "--wait");
  expect(project.notes("days")).toEqual(["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-02"]);
  expect(await project.json("backfill", "list")).toMatchObject([
    { id: 3, state: "success" },
    { id: 2 },
    { id: 1 },
  ]);
});

test("a run keeps its version through an edit, and is mended by clearing and marking", async () => {
  const code = (version) => `export default defineDag({ id: "d" }, (dag) => {
    const step = (id, work) => dag.task(id, {}, async () => { note("steps", id + ${version}); await work(); });
    dag.chain(step("a", () => until("go")), step("b", () => { throw new Error("Version ${version} broke."); }), step("c", () => {}));
  });`;
  const project = createProject({ "d.ts": code(1) });
  await project.scheduler();
  const waiter = project.start(["dags", "trigger", "d", "-r", "r", "--wait", "-o", "json"]);
  await expect.poll(() => project.notes("steps")).toEqual(["a1"]);
  project.writeDag("d.ts", code(2));
  await expect.poll(() => project.json("dags", "list")).toMatchObject([{ bundle_version: 2 }]);
  project.write("go");
  expect(await waiter.done).toMatchObject(failsWith("Version 1 broke."));
  expect(JSON.parse(waiter.stdout)).toMatchObject([{ run_id: "r", state: "failed" }]);

  const clear = ["tasks", "clear", "d", "--run-id", "r", "--only-failed"];
  const ended = (state) =>
    expect.poll(() => project.json("dags", "list-runs", "d")).toMatchObject([{ state }]);
  expect((await project.ok(...clear, "--dry-run")).stdout).toMatch(
    /b +failed\n.* c +upstream_failed/,
  );
  expect(await project.run(...clear)).toMatchObject(failsWith("--yes"));
  for (const flags of [["--keep-version"], []]) {
    await project.ok(...clear, "--yes", ...flags);
    await ended("failed");
  }
  await project.ok("tasks", "mark", "d", "b", "r", "success");
  await ended("success");
  expect(project.notes("steps")).toEqual(["a1", "b1", "b1", "b2", "c2"]);
  expect(await project.log("d", "b", "r", "--try", "1")).toContain("Version 1 broke.");
  expect(await project.json("dags", "mark", "d", "r", "failed")).toMatchObject([
    { state: "failed" },
  ]);
  expect(await project.run("dags", "cancel", "d", "r")).toMatchObject(
    failsWith("has ended already"),
  );
});

test("a date changes the real run of its interval and not a test of it, and never guesses between two", async () => {
  const project = createProject({
    "d.ts": `export default defineDag({ id: "d", schedule: "@daily" }, (dag) => { dag.task("a", {}, () => { throw new Error("No."); }); });`,
  });
  const day = "2024-01-02";
  await project.ok("dags", "trigger", "d", "-r", "real", "-l", day);
  await project.run("dags", "test", "d", day);
  expect(await project.json("dags", "cancel", "d", day)).toMatchObject([{ run_id: "real" }]);
  const { stdout } = await project.ok("tasks", "clear", "d", "-s", day, "--dry-run");
  expect(stdout.match(/^\S+(?= +a +failed)/gm)).toEqual(["real"]);

  await project.ok("dags", "trigger", "d", "-r", "again", "-l", day);
  expect(await project.run("tasks", "mark", "d", "a", day, "success")).toMatchObject(
    failsWith("again, real"),
  );
});
