import { lstatSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "@millrace/core";
import type { Project } from "../project/project.ts";
import { prepareStateDir } from "../project/state-dir.ts";
import { requireTaskDatabase } from "../project/task-database.ts";
import { createStore, type OpenOptions, type Store } from "./store.ts";

export function sqlitePath({ stateDir }: Project): string {
  return join(stateDir, "millrace.db");
}

export function isPostgresUrl(text: string): boolean {
  return /^postgres(ql)?:\/\//.test(text) && URL.canParse(text);
}

/** Opens a Postgres URL, or else the SQLite file at this path. The first use creates the tables. */
export async function openDatabase(location: string, options?: OpenOptions): Promise<Store> {
  if (isPostgresUrl(location))
    return createStore((await import("./drivers/postgres.ts")).postgresDriver(location), options);
  if (lstatSync(location, { throwIfNoEntry: false })?.isSymbolicLink())
    (await import("./drivers/sqlite-elsewhere.ts")).moveHome(location);
  return createStore((await import("./drivers/sqlite.ts")).sqliteDriver(location), options);
}

export async function openStore(project: Project): Promise<Store> {
  const url = project.env.MILLRACE_DATABASE_URL;
  if (url && !isPostgresUrl(url)) {
    throw refusal(
      "setting/invalid",
      "MILLRACE_DATABASE_URL is not a Postgres URL.",
      "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with signs in the password percent-encoded, or unset it to use SQLite.",
    );
  }
  requireTaskDatabase(project);
  prepareStateDir(project);
  return openDatabase(url || sqlitePath(project));
}
