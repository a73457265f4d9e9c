import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Context } from "../measurement.ts";
import { type Running, startProgram } from "./programs.ts";
import { until } from "./timing.ts";

const OWN_COMMAND = fileURLToPath(import.meta.resolve("@millrace/runner/bin/millrace.js"));

export type Settings = Readonly<Record<string, string>>;

/** A throwaway project, driven through the built command. */
export interface Project {
  readonly home: string;
  /** The path of bin/millrace.js. */
  readonly command: string;
  readonly env: NodeJS.ProcessEnv;
  path(name: string): string;
  write(name: string, text: string): void;
  start(args: readonly string[], settings?: Settings): Running;
  /** The command's stdout. Throws unless it succeeds. */
  run(...args: string[]): Promise<string>;
}

export function temporaryFolder({ defer }: Context): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "millrace-bench-")));
  defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** `files` holds text by path, such as "dags/chain.ts". Every setting not given has its default. */
export function createProject(
  context: Context,
  files: Readonly<Record<string, string>>,
  settings: Settings = {},
): Project {
  const home = temporaryFolder(context);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(MILLRACE|AIRFLOW)_/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    AWS_EC2_METADATA_DISABLED: "true",
    MILLRACE_HOME: home,
    ...(context.options.python && { MILLRACE_PYTHON: resolve(context.options.python) }),
    ...settings,
  };
  const command = resolve(process.env.INIT_CWD ?? "", context.options.command ?? OWN_COMMAND);
  const project: Project = {
    home,
    command,
    env,
    path: (name) => join(home, name),
    write(name, text) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), text);
    },
    start: (args, more) =>
      startProgram(context, [process.execPath, command, ...args], {
        cwd: home,
        env: { ...env, ...more },
      }),
    run: (...args) => project.start(args).succeeded(),
  };
  for (const [name, text] of Object.entries(files)) project.write(name, text);
  return project;
}

export async function startScheduler(project: Project): Promise<Running> {
  const scheduler = project.start(["scheduler"]);
  await scheduler.printed(/Scheduling/);
  return scheduler;
}

/** Resolves once the health check calls the database and the scheduler healthy. */
export async function startStandalone(project: Project): Promise<Running & { url: string }> {
  const standalone = project.start(["standalone", "--port", "0"]);
  const [url] = await standalone.printed(/http:\/\/(127\.0\.0\.1|localhost):\d+/);
  await until(
    "the health check",
    async () => {
      const response = await fetch(`${url}/api/v2/monitor/health`);
      const health = (await response.json()) as Record<string, { status: string }>;
      return [health.metadatabase, health.scheduler].every((part) => part?.status === "healthy");
    },
    { everyMs: 10 },
  );
  return { ...standalone, url };
}
