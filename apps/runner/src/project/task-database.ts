// A task's environment lacks the database's URL and the secret key, so a `millrace` command in a task
// could open another database than the task's. The runner leaves a mark by which the command can tell.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "./project.ts";

const DATABASE = "MILLRACE_TASK_DATABASE";
const KEY = "MILLRACE_TASK_NEEDS_KEY";

/** Returns the variables that name the database to the runner's children. They hold no secret. */
export function taskDatabaseMark(project: Project): Record<string, string> {
  return { [DATABASE]: databaseId(project), [KEY]: project.env.MILLRACE_SECRET_KEY ? "1" : "" };
}

/** Throws if this process runs inside a task and would open another database than the task's. */
export function requireTaskDatabase(project: Project): void {
  const { env, stateDir } = project;
  const wouldCreate = !env.MILLRACE_DATABASE_URL && !existsSync(join(stateDir, "millrace.db"));
  const mark = env[DATABASE] ?? (wouldCreate ? markOfAncestors(process.ppid) : undefined);
  if (!mark || mark === databaseId(project)) return;
  throw refusal(
    "cli/other-database",
    "This command runs inside a task, and would not reach the database that the task belongs to.",
    mark.startsWith("postgres")
      ? "Tasks do not inherit MILLRACE_DATABASE_URL. Put the scheduler's into the project's .env, or pass it to the command."
      : "Leave MILLRACE_HOME as the task has it, and set no MILLRACE_DATABASE_URL.",
  );
}

/** Whether this process runs inside a task whose runner has a key that was not passed on. */
export function lacksRunnersKey({ env }: Project): boolean {
  return Boolean(env[KEY]) && !env.MILLRACE_SECRET_KEY;
}

function databaseId({ env, stateDir }: Project): string {
  const text = env.MILLRACE_DATABASE_URL;
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  const place = url
    ? [url.hostname, url.searchParams.get("host"), url.port || "5432", url.pathname]
    : [stateDir];
  const digest = createHash("sha256").update(JSON.stringify(place)).digest("hex").slice(0, 16);
  return `${text ? "postgres" : "sqlite"}-${digest}`;
}

/** A task may start the command with an empty environment. This looks further only on Linux. */
function markOfAncestors(pid: number): string | undefined {
  try {
    const mark = new RegExp(`(?:^|\0)${DATABASE}=([^\0]*)`).exec(
      readFileSync(`/proc/${pid}/environ`, "utf8"),
    );
    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
    return mark?.[1] ?? markOfAncestors(Number(parent?.[1]));
  } catch {
    return undefined;
  }
}
