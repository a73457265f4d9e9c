import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { parseDuration, type Duration, refusal } from "@millrace/core";

/** A project's folders and settings, read once from the environment and, for what that leaves unset, from `.env`. */
export interface Project {
  readonly home: string;
  readonly dagsDir: string;
  readonly stateDir: string;
  readonly filesDir: string;
  /** How many tasks this process runs at once. */
  readonly parallelism: number;
  readonly loadTimeoutMs: number;
  /** Where people reach the web pages, for links in alerts. Left unset, it follows the server's port. */
  baseUrl: string;
  /** Whether the first rows of the tables that tasks return are stored. */
  readonly keepsPreviews: boolean;
  /** How long ended runs are kept. Null: until someone cleans them. */
  readonly retentionMs: number | null;
  /** Null with the local executor. */
  readonly queueUrl: string | null;
  readonly env: NodeJS.ProcessEnv;
}

const DEFAULT_PARALLELISM = 8;
const MAX_PARALLELISM = 512;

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
  const env = {
    ...(existsSync(envFile) ? parseEnv(new TextDecoder().decode(readFileSync(envFile))) : {}),
    ...given,
  };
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
    parallelism: readParallelism(env.MILLRACE_PARALLELISM),
    loadTimeoutMs: parseDuration(
      (env.MILLRACE_LOAD_TIMEOUT || "10s") as Duration,
      "MILLRACE_LOAD_TIMEOUT",
    ),
    baseUrl: (env.MILLRACE_BASE_URL || "http://localhost:8080").replace(/\/+$/, ""),
    keepsPreviews: readSwitch(env.MILLRACE_PREVIEWS || "on", "MILLRACE_PREVIEWS"),
    retentionMs: env.MILLRACE_RETENTION
      ? parseDuration(env.MILLRACE_RETENTION as Duration, "MILLRACE_RETENTION")
      : null,
    queueUrl: readQueueUrl(env),
    env,
  };
}

function readParallelism(text: string | undefined): number {
  const count = text ? Number(text) : DEFAULT_PARALLELISM;
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARALLELISM) return count;
  throw refusal(
    "setting/invalid",
    `MILLRACE_PARALLELISM is "${text}".`,
    `Make it a whole number from 1 to ${MAX_PARALLELISM}.`,
  );
}

function readQueueUrl(env: NodeJS.ProcessEnv): string | null {
  const executor = env.MILLRACE_EXECUTOR || "local";
  if (executor === "local") return null;
  if (executor !== "queue")
    throw refusal(
      "setting/invalid",
      `MILLRACE_EXECUTOR is "${executor}".`,
      "Make it local or queue.",
    );
  const url = (env.MILLRACE_QUEUE_URL || env.MILLRACE_DATABASE_URL || "").replace(
    /^valkey/,
    "redis",
  );
  if (/^(postgres(ql)?|rediss?):\/\//.test(url) && URL.canParse(url)) return url;
  throw refusal(
    "setting/invalid",
    env.MILLRACE_QUEUE_URL
      ? "MILLRACE_QUEUE_URL is not a URL of Valkey, Redis or Postgres."
      : "MILLRACE_EXECUTOR is queue, but there is no server to carry the queue.",
    "Set MILLRACE_DATABASE_URL to postgres://USER:PASSWORD@HOST/DATABASE, and if you wish MILLRACE_QUEUE_URL to redis://HOST:6379.",
  );
}

function readSwitch(text: string, setting: string): boolean {
  if (/^(on|true|yes|1)$/i.test(text)) return true;
  if (/^(off|false|no|0)$/i.test(text)) return false;
  throw refusal("setting/invalid", `${setting} is "${text}".`, "Make it on or off.");
}

/** Where the .sql files of a DAG file are looked for, in order. */
export function sqlFolders({ home, dagsDir }: Project, file: string): string[] {
  return [dirname(join(home, file)), dagsDir, home];
}

/** Only its owner may look inside, since it holds the key, the results and the logs. */
export function prepareStateDir({ stateDir }: Project): void {
  try {
    const isNew = mkdirSync(stateDir, { recursive: true, mode: 0o700 }) !== undefined;
    accessSync(stateDir, constants.W_OK);
    if (isNew) writeFileSync(join(stateDir, ".gitignore"), "*\n");
  } catch (cause) {
    throw unwritable(stateDir, cause);
  }
}

export function unwritable(folder: string, cause: unknown): Error {
  return refusal(
    "project/unwritable",
    `Millrace cannot write to the folder ${folder} (${(cause as NodeJS.ErrnoException).code}).`,
    "Make it a folder that this user may write to, on a disk with free space.",
    cause,
  );
}
