import { existsSync } from "node:fs";
import { holdsForeignCode, whyNotDeployed } from "./loader/deployment.ts";
import type { Project } from "./project/project.ts";
import { prepareStateDir } from "./project/state-dir.ts";
import { lacksRunnersKey } from "./project/task-database.ts";
import { createRunner, type Runner } from "./runner.ts";
import { sealEarlierValues } from "./secrets/seal-store.ts";
import { openDatabase, openStore, sqlitePath } from "./store/open.ts";

/** Opens the project's database, which its first use creates and a newer release migrates. */
export async function openRunner(
  project: Project,
  warn: (text: string) => void = () => {},
): Promise<Runner> {
  const runner = createRunner(project, await openStore(project));
  runner.loader.onNotDeployed = warn;
  const { store, vault } = runner;
  const isSchedulersFolder = async (): Promise<boolean> =>
    !lacksRunnersKey(project) &&
    (store.dialect === "sqlite" || !(await holdsForeignCode(store.db, project))) &&
    (await whyNotDeployed(store, store.db, project, await store.now())) === undefined;
  await sealEarlierValues(store, vault, isSchedulersFolder, warn).catch(async (error: unknown) => {
    await runner.close();
    throw error;
  });
  return runner;
}

/** Opens a runner on an empty store in memory, which leaves the project's database alone. */
export async function openScratchRunner(project: Project): Promise<Runner> {
  prepareStateDir(project);
  return createRunner(project, await openDatabase(":memory:"));
}

export function hasDatabase(project: Project): boolean {
  return Boolean(project.env.MILLRACE_DATABASE_URL) || existsSync(sqlitePath(project));
}
