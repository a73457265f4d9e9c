import { existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { createProject } from "./project.ts";

const DATABASE = ".millrace/millrace.db";

/** Each run writes a task file, and notes where. */
const daily = (endDate) => `export default defineDag(
  { id: "d", schedule: "@daily", catchup: true, startDate: "2024-01-01", endDate: "${endDate}", pausedOnCreation: false },
  (dag) => { dag.task("a", {}, (_, ctx) => { const path = ctx.file("out.txt"); fs.writeFileSync(path, ""); note("files", path); }); });`;

test("a backup that is made in the middle of the work is intact, and a project goes on from it", async () => {
  const project = createProject({ "d.ts": daily("2060-01-01").replace("@daily", "* * * * *") });
  const scheduler = await project.scheduler();
  await expect.poll(() => project.notes("files").length).toBeGreaterThan(5);
  await project.ok("db", "backup", "copy.db");
  scheduler.child.kill("SIGKILL");
  expect(statSync(project.path("copy.db")).mode & 0o777).toBe(0o600);
  expect(await project.run("db", "backup", "copy.db")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists already"),
  });

  const restored = createProject();
  mkdirSync(restored.path(".millrace"));
  renameSync(project.path("copy.db"), restored.path(DATABASE));
  const database = new DatabaseSync(restored.path(DATABASE));
  expect(database.prepare("pragma integrity_check").get().integrity_check).toBe("ok");
  const { runs } = database.prepare("select count(*) as runs from run").get();
  database.close();
  expect(runs).toBeGreaterThan(5);

  restored.write("dags/d.ts", project.read("dags/d.ts"));
  restored.write(".millrace/secret.key", project.read(".millrace/secret.key"));
  await restored.scheduler();
  await expect.poll(() => restored.notes("files").length).toBeGreaterThan(0);
  expect(restored.notes("files")[0]).not.toContain("scheduled__2024-01-01T00-01");
});

test("cleaning by hand and by retention deletes runs and task files, and nothing runs again", async () => {
  const project = createProject({ "d.ts": daily("2024-01-02") });
  const first = await project.scheduler();
  await expect
    .poll(() => project.json("dags", "list-runs", "d", "--state", "success"))
    .toHaveLength(2);
  const clean = ["db", "clean", "--clean-before-timestamp", "2100-01-01"];
  const counts = await project.json(...clean, "--dry-run");
  expect(counts).toContainEqual({ table: "task_files", count: 2 });
  expect((await project.run(...clean)).code).toBe(1);
  expect(project.notes("files").filter(existsSync)).toHaveLength(2);
  expect(await project.json(...clean, "--yes")).toEqual(counts);
  expect(project.notes("files").filter(existsSync)).toEqual([]);

  first.child.kill("SIGKILL");
  project.writeDag("d.ts", daily("2024-01-03"));
  const second = await project.scheduler({ env: { MILLRACE_RETENTION: "1s" } });
  await expect.poll(() => second.output).toContain("Deleted 1 run older than MILLRACE_RETENTION");
  expect(await project.json("dags", "list-runs", "d")).toEqual([]);
  expect(project.notes("files").map(existsSync)).toEqual([false, false, false]);
});

test("a database from a newer release is refused untouched", async () => {
  const project = createProject({ "d.ts": daily("2024-01-02") });
  await project.ok("db", "migrate");
  const database = new DatabaseSync(project.path(DATABASE));
  database.exec(
    "update setting set value = '999' where key = 'schema_version'; pragma journal_mode = delete",
  );
  database.close();
  const before = readFileSync(project.path(DATABASE));

  for (const args of [["scheduler"], ["dags", "list"], ["db", "migrate"]])
    expect(await project.run(...args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("newer release"),
    });
  expect(readFileSync(project.path(DATABASE)).equals(before)).toBe(true);
});
