import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { refusal } from "@millrace/core";
import { readSettings, type Settings } from "./settings.ts";
import { readTextFile } from "./text-file.ts";

/** A project's folders and settings, read once from the environment and, for what that leaves unset, from `.env`. */
export interface Project extends Settings {
  readonly home: string;
  readonly dagsDir: string;
  readonly stateDir: string;
  readonly filesDir: string;
  readonly env: NodeJS.ProcessEnv;
}

export function projectHome(env: NodeJS.ProcessEnv): string {
  const home = resolve(env.MILLRACE_HOME || ".");
  // Stack traces hold real paths, and are matched against this one.
  return existsSync(home) ? realpathSync(home) : home;
}

function projectAbove(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return existsSync(join(parent, "dags")) ? parent : projectAbove(parent);
}

export function readProject(given: NodeJS.ProcessEnv): Project {
  const home = projectHome(given);
  const envFile = join(home, ".env");
  // A folder of this name is a Python virtual environment.
  const hasEnvFile = statSync(envFile, { throwIfNoEntry: false })?.isDirectory() === false;
  const env = { ...(hasEnvFile ? parseEnv(readTextFile(envFile)) : {}), ...given };
  const stateDir = join(home, ".millrace");
  const dagsDir = join(home, "dags");
  if (
    !existsSync(dagsDir) &&
    !existsSync(stateDir) &&
    !env.MILLRACE_HOME &&
    !env.MILLRACE_DATABASE_URL
  ) {
    const above = projectAbove(home);
    throw refusal(
      "project/not-found",
      `${home} is not a Millrace project: it has no dags folder.`,
      above
        ? `Run the command from the project that it lies in: ${above}`
        : "Run `millrace init` to start one here, or set MILLRACE_HOME to your project's folder.",
    );
  }
  if (!existsSync(home)) {
    throw refusal(
      "project/not-found",
      `MILLRACE_HOME is ${home}, which does not exist.`,
      "Correct it, or run `millrace init` to start a project there.",
    );
  }
  return {
    home,
    dagsDir,
    stateDir,
    filesDir: resolve(home, env.MILLRACE_FILES_DIR || join(stateDir, "files")),
    ...readSettings(env),
    env,
  };
}

/** Where the .sql files of a DAG file are looked for, in order. */
export function sqlFolders({ home, dagsDir }: Project, file: string): string[] {
  return [dirname(join(home, file)), dagsDir, home];
}

/** Airflow's name for the dags folder, which its scripts expect. */
export const BUNDLE_NAME = "dags-folder";
