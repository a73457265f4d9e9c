import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { signIn } from "../harness/api.ts";
import { openPostgres } from "../harness/database.ts";
import { startProgram } from "../harness/programs.ts";
import { temporaryFolder } from "../harness/project.ts";
import { freePort, startService } from "../harness/services.ts";
import { until } from "../harness/timing.ts";
import type { Context } from "../measurement.ts";
import {
  ANSWERS_ITSELF,
  type Answer,
  commonState,
  type Engine,
  type Instance,
  instanceName,
  RUN_ID,
  runAll,
} from "./drive.ts";
import { type Installation, layOut } from "./installation.ts";

/** What Airflow made of one example file. One that it cannot load has no DAGs. */
export interface Recorded {
  /** The temporary folder in which it ran, which some XComs name. */
  readonly home: string;
  readonly dags: Record<string, Answer>;
}

/** These look at the day and the hour, so an answer holds only while those agree. */
const READS_CLOCK = /example_(sensors|branch_datetime_operator|branch_day_of_week_operator)\.py$/;

function cacheFile({ cache }: Installation, file: string): string {
  const now = new Date();
  const hour = now.getUTCHours();
  const clock = `.day-${now.getUTCDay()}-from-${[23, 15, 0].find((start) => hour >= start)}`;
  return join(cache, `${file}${READS_CLOCK.test(file) ? clock : ""}.json`);
}

/** Airflow's answers by file. Those that the cache lacks come from a real scheduler, on Postgres. */
export async function answersOfAirflow(
  context: Context,
  installation: Installation,
  files: readonly string[],
): Promise<Map<string, Recorded>> {
  const paths = new Map(files.map((file) => [file, cacheFile(installation, file)]));
  const missing = new Map([...paths].filter(([, path]) => !existsSync(path)));
  if (missing.size > 0) {
    context.say(`Running ${missing.size} examples under Airflow ${installation.version}`);
    const cleanUps: (() => unknown)[] = [];
    const stop = async (): Promise<void> => {
      while (cleanUps.length > 0) await cleanUps.pop()?.();
    };
    context.defer(stop);
    await record(
      { ...context, defer: (step) => void cleanUps.push(step) },
      installation,
      files,
      missing,
    );
    await stop();
  }
  return new Map(
    [...paths].map(([file, path]) => [file, JSON.parse(readFileSync(path, "utf8")) as Recorded]),
  );
}

async function record(
  context: Context,
  installation: Installation,
  files: readonly string[],
  missing: ReadonlyMap<string, string>,
): Promise<void> {
  const home = temporaryFolder(context);
  const { engine, fileOfDag } = await start(context, installation, files, home);
  const dagIds = [...fileOfDag.keys()].filter((dagId) => missing.has(fileOfDag.get(dagId) ?? ""));
  const answers = new Map<string, Answer>();
  const saveIfComplete = (file: string): void => {
    const own = dagIds.filter((dagId) => fileOfDag.get(dagId) === file);
    if (!own.every((dagId) => answers.has(dagId))) return;
    const dags = Object.fromEntries(own.map((dagId) => [dagId, answers.get(dagId)]));
    const path = missing.get(file) as string;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify({ home, dags }, null, 1));
  };

  const unfinished: string[] = [];
  for (const file of missing.keys()) saveIfComplete(file);
  await runAll(context, engine, dagIds, { everyMs: 1000, limitMs: 1_800_000 }, (dagId, answer) => {
    context.say(`Airflow: ${dagId} ${answer.state}`);
    if (answer.state === "unfinished") return void unfinished.push(dagId);
    answers.set(dagId, answer);
    saveIfComplete(fileOfDag.get(dagId) as string);
  });
  if (unfinished.length > 0) throw new Error(`Airflow did not finish ${unfinished.join(", ")}.`);
}

async function start(
  context: Context,
  installation: Installation,
  files: readonly string[],
  home: string,
): Promise<{ engine: Engine; fileOfDag: Map<string, string> }> {
  const postgres = await startService(context, "Postgres");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const password = crypto.randomUUID();
  const env = {
    ...(await layOut(context, installation, files, home)),
    HOME: home,
    AIRFLOW_HOME: home,
    AIRFLOW__CORE__LOAD_EXAMPLES: "False",
    AIRFLOW__CORE__PARALLELISM: "8",
    // Airflow 3.1 cannot encrypt with the newest cryptography package.
    AIRFLOW__CORE__FERNET_KEY: "",
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False",
    AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE: "False",
    // A busy machine must not change an answer.
    AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "600",
    AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "120",
    AIRFLOW__API__WORKER_TIMEOUT: "600",
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgres.url.replace("postgres:", "postgresql+psycopg2:"),
    AIRFLOW__API__HOST: "127.0.0.1",
    AIRFLOW__API__PORT: String(port),
    AIRFLOW__API__BASE_URL: url,
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: `${url}/execution/`,
    AIRFLOW__API_AUTH__JWT_SECRET: password.repeat(2),
  };
  writeFileSync(
    join(home, "simple_auth_manager_passwords.json.generated"),
    JSON.stringify({ admin: password }),
  );
  const airflow = (...args: string[]) =>
    startProgram(context, [installation.python, "-m", "airflow", ...args], { cwd: home, env });
  await airflow("db", "migrate").succeeded();
  // One parse is enough, and the log servers would listen on every interface.
  await airflow("dags", "reserialize").succeeded();
  const daemons = [
    airflow("api-server"),
    airflow("scheduler", "--skip-serve-logs"),
    airflow("triggerer", "--skip-serve-logs"),
  ];
  const expectAlive = (): void => daemons.forEach((daemon) => daemon.expectAlive());
  const call = await until(
    "Airflow's API",
    () => (expectAlive(), signIn(url, password).catch(() => undefined)),
    { everyMs: 500, limitMs: 900_000 },
  );

  const query = openPostgres(context, postgres.url);
  const ofRun = (dagId: string): string => `dag_id = '${dagId}' and run_id = '${RUN_ID}'`;
  const runs = (dagId: string): string => `/api/v2/dags/${dagId}/dagRuns`;
  const engine: Engine = {
    async trigger(dagId, logical_date, conf) {
      await call(`POST ${runs(dagId)}`, { dag_run_id: RUN_ID, logical_date, conf });
    },
    async states(dagId) {
      expectAlive();
      const [run] = await query<{ state: string }>(
        `select state from dag_run where ${ofRun(dagId)}`,
      );
      const tasks = await query<Instance & { state: string | null }>(
        `select task_id, map_index, state from task_instance where ${ofRun(dagId)}`,
      );
      return {
        state: run?.state ?? "missing",
        tasks: Object.fromEntries(
          tasks.map((task) => [instanceName(task), commonState(task.state)]),
        ),
      };
    },
    async xcoms(dagId) {
      const xcoms = await query<Instance & { key: string; value: unknown }>(
        `select task_id, map_index, key, value from xcom where ${ofRun(dagId)}`,
      );
      return Object.fromEntries(
        xcoms.map((xcom) => [`${instanceName(xcom)} ${xcom.key}`, xcom.value]),
      );
    },
    // Airflow fails a deferred task whose trigger fires before its worker has reported back.
    async discardIfSpoilt(dagId) {
      const mismatches = await query(
        `delete from log where ${ofRun(dagId)} and event = 'state mismatch' returning id`,
      );
      if (mismatches.length === 0) return false;
      await query(`delete from dag_run where ${ofRun(dagId)}`);
      return true;
    },
    async answerQuestions(dagId) {
      // Airflow fails a task that is answered before its worker has reported back.
      const open = await query<Instance & { options: string[]; params: object }>(
        `select task_id, map_index, options, params from hitl_detail join task_instance i on i.id = ti_id
         where dag_id = '${dagId}' and responded_at is null and state in ('deferred', 'awaiting_input')
           and task_id <> '${ANSWERS_ITSELF}' and i.updated_at < now() - interval '10 s'`,
      );
      for (const { task_id, map_index, options, params } of open) {
        await call(
          `PATCH ${runs(dagId)}/${RUN_ID}/taskInstances/${task_id}/${map_index}/hitlDetails`,
          {
            chosen_options: options.slice(0, 1),
            params_input: Object.fromEntries(Object.keys(params).map((key) => [key, "given"])),
          },
        );
      }
    },
  };
  const dags = await query<Record<string, string>>("select dag_id, fileloc from dag");
  const fileOf = (path = ""): string =>
    files.find((file) =>
      [join(home, "dags", file), installation.examples.get(file)].includes(path),
    ) ?? path;
  return {
    engine,
    fileOfDag: new Map(dags.map((dag) => [String(dag.dag_id), fileOf(dag.fileloc)])),
  };
}
