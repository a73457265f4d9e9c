import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { cleanDatabase, cleanHistory } from "../src/actions/clean.ts";
import { readProject } from "../src/project/project.ts";
import { openStore } from "../src/store/open.ts";
import { MAX_WEIGHT } from "../src/store/queries/cleaning.ts";
import { postgresUrl } from "./postgres.ts";
import { createProject } from "./project.ts";
import { restoredProject } from "./upgrade/project.ts";

const MIB = 2 ** 20;
const DATABASE = ".millrace/millrace.db";
const CLEAN = ["db", "clean", "--clean-before-timestamp", "2100-01-01"];
const dialects = ["sqlite", ...(postgresUrl ? ["postgres"] : [])];

/** Mounting takes root. */
const canMount =
  spawnSync("unshare", ["--mount", "mount", "-t", "tmpfs", "tmpfs", tmpdir()]).status === 0;

/** Moves the project's state to a disk of 24 MiB. Gives a function that reads its free MiB. */
function onSmallDisk(project) {
  const state = project.path(".millrace");
  mkdirSync(state, { recursive: true });
  renameSync(state, project.path("state"));
  mkdirSync(state);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=24m", "tmpfs", state]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", state]));
  cpSync(project.path("state"), state, { recursive: true });
  return () => (statfsSync(state).bavail * statfsSync(state).bsize) / MIB;
}

function fillDisk(project, name) {
  mkdirSync(join(project.path(name), ".."), { recursive: true });
  expect(() => writeFileSync(project.path(name), Buffer.alloc(24 * MIB))).toThrow("ENOSPC");
}

/** Adds so many rows to the first run of the recorded store, which has ended. */
const series = (count) =>
  `with recursive n(i) as (select 10 union all select i + 1 from n where i < ${count + 9})`;
const logs = (
  count,
) => `${series(count)} insert into log_chunk (run, task_id, map_index, try_number, lines)
  select 1, 'double', i, 1, '${"x".repeat(100_000)}' from n`;

/** In a process of its own, since the SQLite library keeps a closed file open for a while. */
function inDatabase(project, statement) {
  const script = `const database = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    console.log(JSON.stringify(database.prepare(require("fs").readFileSync(0, "utf8")).all()))`;
  const options = { cwd: import.meta.dirname, input: statement };
  return JSON.parse(
    execFileSync(process.execPath, ["-e", script, project.path(DATABASE)], options),
  );
}

describe.skipIf(!canMount)("on a full disk", () => {
  test("a stalled scheduler goes on once its logs are cleaned", async () => {
    const project = createProject({
      "d.ts": `export default defineDag({ id: "d", schedule: "@hourly", catchup: true, startDate: "2024-01-01", pausedOnCreation: false }, (dag) => {
        dag.task("t", {}, async () => { await until("go"); if (!fs.existsSync("quiet")) console.log(("x".repeat(999) + "\\n").repeat(500)); }); });`,
    });
    const free = onSmallDisk(project);
    const scheduler = await project.scheduler();
    await expect.poll(() => project.has(`${DATABASE}-reserve`)).toBe(true);
    project.write("go");
    await expect.poll(() => scheduler.output).toMatch(/Work is stalled.*disk is full/);
    project.write("quiet");

    await project.ok(...CLEAN, "-t", "log", "--yes");
    expect(free()).toBeGreaterThan(6);
    expect(statSync(project.path(`${DATABASE}-reserve`)).size).toBeGreaterThan(4 * MIB);
    await expect.poll(() => scheduler.output).toMatch(/Work goes on[^]*succeeded/);
  });

  test("a store of the first release, with no reserve, is cleaned though another program filled the disk", async () => {
    const { project } = await restoredProject("0.1.0", "sqlite");
    inDatabase(project, logs(100));
    const free = onSmallDisk(project);
    fillDisk(project, ".millrace/other");

    const counts = await project.json(...CLEAN, "--dry-run");
    expect(counts).toContainEqual({ table: "dag_run", count: 3 });
    expect(free()).toBe(0);
    expect(await project.json(...CLEAN, "--yes")).toEqual(counts);
    expect(free()).toBeGreaterThan(9);
    expect(lstatSync(project.path(DATABASE)).isFile()).toBe(true);
    expect(inDatabase(project, "pragma integrity_check")).toEqual([{ integrity_check: "ok" }]);
    expect(await project.json("dags", "list-runs", "open")).toHaveLength(2);
  });

  test("task files that filled the disk go with their run, while a server runs", async () => {
    const project = createProject({
      "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.task("t", {}, (_, ctx) => note("files", ctx.file("out"))); });`,
    });
    const free = onSmallDisk(project);
    await project.scheduler();
    await project.ok("dags", "trigger", "d", "--wait");
    await expect.poll(() => project.has(`${DATABASE}-reserve`)).toBe(true);
    fillDisk(project, project.notes("files")[0].slice(project.home.length));

    expect(await project.json(...CLEAN, "--yes")).toContainEqual({ table: "task_files", count: 1 });
    expect(free()).toBeGreaterThan(15);
  });
});

test("a database that a killed cleaning left on another disk is moved back", async () => {
  const project = createProject();
  await project.ok("pools", "set", "kept", "1", "Loads");
  const away = mkdtempSync(join(tmpdir(), "millrace-rescue-"));
  onTestFinished(() => rmSync(away, { recursive: true, force: true }));
  inDatabase(project, `vacuum into '${away}/millrace.db'`);
  rmSync(project.path(DATABASE));
  symlinkSync(join(away, "millrace.db"), project.path(DATABASE));
  project.write(`${DATABASE}-wal`, "the log of the file that was replaced");

  await project.ok("pools", "get", "kept");
  expect(lstatSync(project.path(DATABASE)).isFile()).toBe(true);
  expect(existsSync(away)).toBe(false);
});

async function openFilled(dialect, ...statements) {
  const project = readProject((await restoredProject("0.1.0", dialect)).project.env);
  const store = await openStore(project);
  onTestFinished(() => store.close());
  for (const statement of statements) await sql.raw(statement).execute(store.db);
  return { project, store };
}

test.skipIf(!postgresUrl)(
  "on Postgres, cleaning spends the reserve where no row can be added",
  async () => {
    // A trigger stands in for the disk, since a Postgres whose disk is really full may take no connections.
    const { project, store } = await openFilled(
      "postgres",
      `create function refuse() returns trigger language plpgsql as $$ begin
        if exists (select from pg_tables where tablename = 'reserve') then raise disk_full; end if;
        return new;
      end $$; create trigger refuse before insert on audit for each row execute function refuse()`,
    );
    const actor = { username: "ada", via: "cli" };
    expect((await cleanDatabase(project, { before: Date.UTC(2100), actor })).counts.dag_run).toBe(
      3,
    );
    const { rows } =
      await sql`select pg_relation_size('reserve') as size from audit where action = 'db clean'`.execute(
        store.db,
      );
    expect(rows).toEqual([{ size: expect.toSatisfy((size) => size >= 1.9 * MIB) }]);
  },
);

describe.each(dialects)("on %s", (dialect) => {
  test("cleaning gives the space back", async () => {
    const { project, store } = await openFilled(dialect, logs(1));
    const noise =
      dialect === "sqlite"
        ? sql`hex(randomblob(2000000))`
        : sql`(select string_agg(md5(i::text), '') from generate_series(1, 125000) i)`;
    await sql`update log_chunk set lines = ${noise} where map_index = 10`.execute(store.db);
    await sql`insert into log_chunk (run, task_id, map_index, try_number, lines) select max(id), 'open', -1, 1, substr(${noise}, 1, 9000) from run`.execute(
      store.db,
    );
    const size = async () =>
      dialect === "sqlite"
        ? ["", "-wal"].reduce(
            (sum, end) => sum + statSync(join(project.home, DATABASE + end)).size,
            0,
          )
        : (await sql`select pg_total_relation_size('log_chunk') as size`.execute(store.db)).rows[0]
            .size;
    expect(await size()).toBeGreaterThan(3 * MIB);
    expect(await cleanDatabase(project, { before: Date.UTC(2100), onlyLogs: true })).toMatchObject({
      keptBytes: 0,
    });
    expect(await size()).toBeLessThan(MIB);
  });

  test("no write deletes more than a bounded part of a large run, or of what is unused", async () => {
    const { project, store } = await openFilled(
      dialect,
      logs(200),
      `${series(4500)} insert into task_instance (run, dag_id, task_id, map_index, state, pool, priority, lane)
        select 1, 'sales', 'double', i, 'success', 'p', 0, 0 from n`,
      `${series(4500)} insert into asset_event (uri, dag_id, run_id, task_id, interval_start, interval_end, created_at)
        select 'u', 'd', 'r', 't', 0, 0, 0 from n`,
    );
    const weigh = async (db) =>
      (
        await sql`select (select count(*) from task_instance) + (select count(*) from asset_event)
        + (select sum(octet_length(lines)) / 4096 from log_chunk) as weight,
        (select state from task_instance where run = 1 and task_id = 'double' and map_index = -1) as map,
        (select count(*) from task_instance where run = 1 and map_index >= 0) as items`.execute(db)
      ).rows[0];
    const seen = [await weigh(store.db)];
    const write = (work, options) =>
      store.write(work, options).finally(async () => seen.push(await weigh(store.db)));

    const counts = await cleanHistory(
      { project, store: { ...store, write } },
      { before: Date.UTC(2100) },
    );
    expect(counts).toMatchObject({ dag_run: 3, task_instance: 4511 });
    expect(seen.at(-1).weight).toBeLessThan(100);
    const steps = seen.slice(1).map(({ weight }, index) => seen[index].weight - weight);
    expect(Math.max(...steps)).toBeLessThanOrEqual(MAX_WEIGHT);
    // A map that has lost items no longer has a result.
    expect(
      new Set(seen.filter(({ items }) => items > 0 && items < 4502).map(({ map }) => map)),
    ).toEqual(new Set(["removed"]));
  });
});
