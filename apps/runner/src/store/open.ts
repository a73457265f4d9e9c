import { join } from "node:path";
import { refusal } from "@millrace/core";
import { prepareStateDir, type Project } from "../project/project.ts";
import { sqliteBackend } from "./sqlite.ts";
import { createStore, type Store } from "./store.ts";

/** Opens the project's store. The first use creates it. */
export async function openStore(project: Project): Promise<Store> {
  if (project.env.MILLRACE_DATABASE_URL) {
    throw refusal(
      "setting/invalid",
      "MILLRACE_DATABASE_URL is set, but this release keeps its state in SQLite only.",
      "Unset it.",
    );
  }
  prepareStateDir(project);
  return createStore(sqliteBackend(join(project.stateDir, "millrace.db")));
}
