// Runs scripted DAGs through the built command: one project and one scheduler for them all.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { type RunEnd, type ScriptedTask, type TaskEnd, triesInAirflow } from "./scripted-dag.ts";

const COMMAND = fileURLToPath(import.meta.resolve("@millrace/runner/bin/millrace.js"));
/** With no run ending for this long, the rest never will. */
export const HUNG_MS = 60_000;

type Database = InstanceType<typeof DatabaseSync>;
type Ending = RunEnd | Error;

/** How each DAG's run ended, or why it had none. */
export function runOnScheduler(dags: readonly (readonly ScriptedTask[])[]): Promise<Ending[]> {
  const files = dags.map((tasks, index) => [
    `dags/${index}.ts`,
    `import { scriptedDag } from "../scripted-dag.js";\nexport default scriptedDag("${index}", ${JSON.stringify(tasks)});\n`,
  ]);
  const helper = readFileSync(new URL("scripted-dag.js", import.meta.url), "utf8");
  return withScheduler({ "scripted-dag.js": helper, ...Object.fromEntries(files) }, (home) =>
    awaitEndings(join(home, ".millrace/millrace.db"), dags.length),
  );
}

/** Runs a scheduler on a new project with these files, for as long as `watch` takes. */
export async function withScheduler<Result>(
  files: Readonly<Record<string, string>>,
  watch: (home: string) => Promise<Result>,
): Promise<Result> {
  const home = mkdtempSync(join(tmpdir(), "millrace-conformance-"));
  mkdirSync(join(home, "dags"));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(home, path), text);

  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(MILLRACE|AIRFLOW)_/.test(name),
  );
  const scheduler = spawn(process.execPath, [COMMAND, "scheduler"], {
    cwd: home,
    env: { ...Object.fromEntries(inherited), MILLRACE_LOAD_TIMEOUT: "60s" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(scheduler, "close");
  try {
    // It prints nothing before it has made the database.
    await Promise.race([once(scheduler.stdout.resume(), "data"), closed]);
    if (scheduler.exitCode !== null) throw new Error("The scheduler did not start.");
    return await watch(home);
  } finally {
    scheduler.kill("SIGKILL");
    await closed;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** It reads the store, since a command for each run would take longer than all the runs. */
async function awaitEndings(path: string, count: number): Promise<Ending[]> {
  const database = new DatabaseSync(path);
  database.exec("pragma busy_timeout = 30000");
  const endings: Ending[] = [];
  try {
    for (let since = performance.now(); endings.length < count; ) {
      const ending = readEnding(database, String(endings.length));
      if (ending) since = performance.now();
      if (ending || performance.now() - since > HUNG_MS)
        endings.push(ending ?? new Error("On the scheduler, the run never ended."));
      else await sleep(50);
    }
    return endings;
  } finally {
    database.close();
  }
}

function readEnding(database: Database, dagId: string): Ending | undefined {
  const file = database
    .prepare("select error from dag_file where path = ?")
    .get(`dags/${dagId}.ts`);
  if (file?.error) return new Error(`The scheduler cannot load the DAG: ${file.error}`);
  const run = database
    .prepare("select id, state from run where dag_id = ? and state in ('success', 'failed')")
    .get(dagId);
  if (!run) return undefined;

  const tasks: Record<string, TaskEnd | TaskEnd[]> = {};
  for (const row of database
    .prepare(
      "select task_id, map_index, state, try_number, width from task_instance where run = ? order by map_index",
    )
    .all(run.id)) {
    const end = { state: row.state, tryNumber: triesInAirflow(row.try_number, row.width) };
    if (row.map_index > 0) (tasks[row.task_id] as TaskEnd[]).push(end);
    else tasks[row.task_id] = row.map_index === 0 ? [end] : end;
  }
  return { runState: run.state, tasks };
}
