import { type Duration, parseDuration, refusal } from "@millrace/core";

export interface Settings {
  /** How many tasks this process runs at once. */
  readonly parallelism: number;
  readonly loadTimeoutMs: number;
  /** Where people reach the web pages, for links in alerts. Left unset, it follows the server's port. */
  baseUrl: string;
  /** Whether the first rows of the tables that tasks return are stored. */
  readonly keepsPreviews: boolean;
  /** Ended runs are kept this long, or if it is null until someone cleans them. */
  readonly retentionMs: number | null;
  /** This is null with the local executor. */
  readonly queueUrl: string | null;
}

const DEFAULT_PARALLELISM = 8;
const MAX_PARALLELISM = 512;

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  return {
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
