// Has a built checkout fill a SQLite and a Postgres store, and saves both as text with the answers
// that this checkout gives about them. It needs pg_dump and MILLRACE_TEST_POSTGRES_URL.
//
//   node apps/runner/test/upgrade/record.mjs CHECKOUT
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import {
  ask,
  DAGS,
  FIXTURES,
  MACHINE,
  PASSWORD,
  restore,
  SECRET_KEY,
  thisMachine,
} from "./recorded.mjs";

const DAY_MS = 86_400_000;
/** The dumps are moved to this day, so that every wait in them is over on any later one. */
const RECORDED_ON = Date.parse("2024-06-01");

const checkout = realpathSync(process.argv[2]);
const bin = join(checkout, "apps/runner/bin/millrace.js");
const { version } = JSON.parse(readFileSync(join(checkout, "apps/runner/package.json"), "utf8"));
const exec = promisify(execFile);
const serverUrl = process.env.MILLRACE_TEST_POSTGRES_URL;
const server = new pg.Client(serverUrl);

/** Calls `work` with an empty project and a function that starts its server. */
async function inProject(dialect, work) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "millrace-record-")));
  const name = `record_${randomUUID().replaceAll("-", "")}`;
  const url =
    dialect === "postgres" ? Object.assign(new URL(serverUrl), { pathname: name }).href : "";
  const env = {
    PATH: process.env.PATH,
    USER: "ada",
    MILLRACE_DATABASE_URL: url,
    MILLRACE_SECRET_KEY: SECRET_KEY,
    MILLRACE_ADMIN_PASSWORD: PASSWORD,
    MILLRACE_LOAD_TIMEOUT: "60s",
  };
  const options = { cwd: home, env };
  const run = async (...args) => (await exec(process.execPath, [bin, ...args], options)).stdout;
  let child;
  async function serve(command) {
    child = spawn(process.execPath, [bin, command, "--port", "0"], options);
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (output += text));
    await until(() => /Listening on \S+\n/.test(output));
    return /Listening on (\S+)/.exec(output)[1];
  }
  const kill = () => child?.kill("SIGKILL") && once(child, "exit");

  if (url) await server.query(`create database ${name}`);
  try {
    return await work({ home, url, run, serve, kill });
  } finally {
    await kill();
    if (url) await server.query(`drop database ${name} with (force)`);
    rmSync(home, { recursive: true, maxRetries: 10 });
  }
}

async function until(holds) {
  for (const began = Date.now(); !(await holds()); await sleep(100))
    if (Date.now() - began > 60_000) throw new Error(`This never held: ${holds}`);
}

/** Uses the project until its scheduler is killed in the middle of the work. Gives an API token. */
async function fill({ home, run, serve, kill }) {
  const say = (line) => run(...line.split(" "));
  const states = async (line) =>
    JSON.parse(await say(`${line} -o json`))
      .map(({ state }) => state)
      .sort()
      .join();

  mkdirSync(join(home, "dags"));
  writeFileSync(join(home, "dags/all.ts"), DAGS);
  await say("pools set warehouse 2 Loads");
  await say("variables set api_token hunter2-hunter2");
  await say("variables set bucket city-lake");
  await say(
    "connections add shop --conn-uri postgres://etl:s3cret-s3cret@db.invalid/shop?sslmode=require",
  );
  await run("users", "create", "grace", "--role", "operator", "--password", PASSWORD);
  await serve("standalone");
  await until(async () => (await states("dags list-runs sales")) === "failed,success");
  const token = (await say("tokens create admin script")).trim();

  await say("dags trigger open -r started -l 2024-02-01");
  await say('dags trigger open -r queued -l 2024-02-02 -c {"city":"Lima"}');
  await say(
    "backfill create --dag-id history --from-date 2024-01-01 --to-date 2024-01-03 --max-active-runs 1",
  );
  await until(async () => (await states("dags list-runs history")) === "queued,running,success");
  const settled = "running,success,success,up_for_reschedule,up_for_retry";
  await until(async () =>
    (await states("tasks states-for-dag-run open started")).endsWith(settled),
  );
  await until(async () =>
    (await say("tasks logs open running started --map-index 1")).includes("Started"),
  );
  await kill();
  return token;
}

function dumpSqlite(home) {
  const database = new DatabaseSync(join(home, ".millrace/millrace.db"));
  const all = (text) => database.prepare(text).all();
  const objects = all(
    "select name, type, sql from sqlite_master where sql is not null order by rowid",
  );
  const rowsOf = (table) => {
    const values = all(`pragma table_info(${table})`).map(({ name }) => `quote(${name})`);
    return all(`select ${values.join(" || ', ' || ")} as row from ${table}`).map(
      ({ row }) => `insert into ${table} values (${row})`,
    );
  };
  const statements = [
    "pragma journal_mode = wal",
    "begin",
    ...objects
      .filter(({ name }) => name !== "sqlite_sequence")
      .flatMap(({ name, type, sql }) => (type === "table" ? [sql, ...rowsOf(name)] : sql)),
    "delete from sqlite_sequence",
    ...rowsOf("sqlite_sequence"),
    "commit",
  ];
  database.close();
  return statements.map((statement) => `${statement};\n`).join("");
}

async function dumpPostgres(url) {
  const { stdout } = await exec("pg_dump", ["--schema=millrace", "--inserts", "--no-owner", url]);
  // Comments, psql's commands and the settings of one server version are left out.
  return stdout
    .replace(/^(--|\\(un)?restrict |SET ).*\n/gm, "")
    .replace(/;\n\n+/g, ";\n")
    .trimStart();
}

/** Takes out this machine and this day. */
function anonymise(dump, home) {
  const now = Date.now();
  const shift = now - (now % DAY_MS) - RECORDED_ON;
  const moved = (text, time, show) =>
    Math.abs(time - now) < 2 * DAY_MS ? show(time - shift) : text;
  return dump
    .replaceAll(relative(home, checkout), "../../opt/millrace")
    .replaceAll(checkout, "/opt/millrace")
    .replaceAll(home, "/srv/pipelines")
    .replaceAll(thisMachine(), MACHINE)
    .replace(new RegExp(`\\b${hostname()}\\b`, "g"), "etl-1")
    .replace(/"pid":\d+/g, '"pid":2147483647') // No process has this pid.
    .replace(/\b\d{13}\b/g, (text) => moved(text, Number(text), String))
    .replace(/\b\d{4}-\d\d-\d\d/g, (text) =>
      moved(text, Date.parse(text), (time) => new Date(time).toISOString().slice(0, 10)),
    );
}

async function recordAnswers(asked) {
  const answers = {};
  const record = async (question) => (answers[question] = await ask(question, asked));
  for (const list of [
    "connections",
    "variables",
    "pools",
    "users",
    "tokens",
    "assets",
    "eventLogs",
    "importErrors",
    "backfills?dag_id=history",
  ])
    await record(`GET /api/v2/${list}`);
  for (const { dag_id } of (await record("GET /api/v2/dags")).dags) {
    const runs = `GET /api/v2/dags/${dag_id}/dagRuns`;
    for (const { dag_run_id } of (await record(runs)).dag_runs) {
      const tasks = `${runs}/${encodeURIComponent(dag_run_id)}/taskInstances`;
      const { task_instances } = await record(tasks);
      for (const task of task_instances) {
        const [path, index] = [`${tasks}/${task.task_id}`, `?map_index=${task.map_index}`];
        if (task.try_number > 0) await record(`${path}/logs/${task.try_number}${index}`);
        if (task.state === "success") await record(`${path}/xcomEntries/return_value${index}`);
      }
    }
  }
  for (const command of [
    "dags list -o json",
    "dags list-runs sales -o json",
    "tasks states-for-dag-run open started -o json",
    "tasks logs sales double 2024-01-02 --map-index 1",
    "backfill list -o json",
    "variables get api_token",
    "connections export -",
  ])
    await record(`millrace ${command}`);
  return answers;
}

await server.connect();
mkdirSync(join(FIXTURES, version), { recursive: true });
for (const dialect of ["sqlite", "postgres"]) {
  const { dump, token } = await inProject(dialect, async (project) => ({
    token: await fill(project),
    dump: anonymise(
      project.url ? await dumpPostgres(project.url) : dumpSqlite(project.home),
      project.home,
    ),
  }));
  // The answers come from the dump as it is saved, which proves that the release can read it.
  const answers = await inProject(dialect, async ({ home, url, run, serve }) => {
    await restore(dump, home, url);
    return recordAnswers({ home, url: await serve("webserver"), token, run });
  });
  const lines = Object.entries(answers).map((entry) => JSON.stringify(entry));
  const file = join(FIXTURES, version, dialect);
  writeFileSync(`${file}.sql`, dump);
  writeFileSync(`${file}.json`, `{"token": "${token}", "answers": [\n${lines.join(",\n")}\n]}\n`);
}
await server.end();
