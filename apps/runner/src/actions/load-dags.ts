// Leads from the name on a command line to a DAG, reading as few files as that takes.
import { existsSync, realpathSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { refusal } from "@millrace/core";
import { discoverDagFiles, RuntimeFinder } from "../loader/discover.ts";
import { mayLoadDifferently } from "../loader/staleness.ts";
import { CONFIG_FILES } from "../project/config-files.ts";
import type { Project } from "../project/project.ts";
import { stampOf } from "../project/stamps.ts";
import type { Runner } from "../runner.ts";
import { hasLiveScheduler } from "../runs/live-processes.ts";
import { requireDag, requireLoadedDag } from "../runs/lookup.ts";
import {
  type FileState,
  type FileSummary,
  listFiles,
  listLoadErrors,
} from "../store/queries/dag-files.ts";
import { findDag } from "../store/queries/dags.ts";

const EXTENSION = /\.\w+$/;

/** A running scheduler loaded the files in its own environment, which is the one that counts. */
async function reloadRule({ store, project }: Runner): Promise<(state: FileState) => boolean> {
  const isScheduled = await hasLiveScheduler(store.db, await store.now());
  return (state) =>
    mayLoadDifferently(state, project.env) && (!isScheduled || state.errorCode !== null);
}

/**
 * Gives the runner whose store describes the files in this folder. Where another folder is deployed,
 * that store is the checkout's own index, and is good only for reading DAGs and load errors.
 */
export async function localRunner(runner: Runner): Promise<Runner> {
  const loader = await runner.loader.local();
  return { ...runner, loader, store: loader.store };
}

export async function loadAllDags(runner: Runner, { force = false } = {}): Promise<void> {
  const shouldReload = await reloadRule(runner);
  await runner.loader.refresh((_path, state) => force || shouldReload(state));
}

/** How long a command about one DAG waits for other files, which may hang. */
const OTHER_FILES_MS = 700;

/** Reads the DAG files, until at least the one that the name stands for is done. */
async function loadFor(runner: Runner, name: string): Promise<void> {
  const { store, loader, project } = runner;
  const known = await findDag(store.db, name);
  const shouldReload = await reloadRule(runner);
  const refreshed = loader
    .refresh(
      (path, state) => (known?.status !== "active" || path === known.file) && shouldReload(state),
    )
    .then(() => true);
  refreshed.catch(() => {});
  while (!(await Promise.race([refreshed, sleep(OTHER_FILES_MS, false, { ref: false })]))) {
    const dag = await findDag(store.db, name);
    const isSpelledOut = EXTENSION.test(name) || name.includes("/");
    const path =
      dag?.status === "active"
        ? dag.file
        : isSpelledOut && filesNamed(project, await listFiles(store.db), name)[0]?.path;
    if (path && !loader.isLoading(path)) return;
  }
}

const LOADING_POLL_MS = 20;

/** A refresh passes over a file that this process is loading already, as a scheduler's watcher may be. */
async function outlastLoad({ store, loader }: Runner, dagId: string): Promise<void> {
  const file = (await findDag(store.db, dagId))?.file;
  if (file === undefined) return;
  while (loader.isLoading(file)) await sleep(LOADING_POLL_MS);
}

/** Reads the DAG's file if it has changed, and refuses an id that is unknown. */
export async function loadDag(runner: Runner, dagId: string): Promise<void> {
  // A load that is under way may have read the file before the edit. One that begins later has not.
  await outlastLoad(runner, dagId);
  await loadFor(runner, dagId);
  await outlastLoad(runner, dagId);
  await requireDag(runner.store.db, dagId);
}

/** Does as `loadDag`, and also refuses a DAG whose file is broken or gone. */
export async function loadWorkingDag(runner: Runner, dagId: string): Promise<void> {
  await loadFor(runner, dagId);
  await requireLoadedDag(runner.store.db, dagId);
}

/** Resolves a name to a DAG's id. The name is an id, or that of a file with only one DAG. */
export async function resolveDagName(
  shared: Runner,
  name: string,
  inFile?: string,
): Promise<string> {
  const runner = await localRunner(shared);
  const { project, store } = runner;
  await loadFor(runner, inFile ?? name);
  const dag = await findDag(store.db, name);
  if (dag && dag.status !== "missing" && inFile === undefined) return name;

  const fileName = inFile ?? name;
  const [file, ...others] = filesNamed(project, await listFiles(store.db), fileName);
  if (!file && (inFile !== undefined || (EXTENSION.test(name) && existsSync(name)))) {
    throw refusal(
      "dag/unknown-file",
      `${fileName} is not a DAG file in ${project.dagsDir}.`,
      "Move it there, or set MILLRACE_HOME to its project.",
    );
  }
  if (!file) return name;
  if (others.length > 0)
    throw refusal(
      "dag/ambiguous-file",
      `"${fileName}" could be ${[file, ...others].map(({ path }) => path).join(" or ")}.`,
      "Give the whole path, or a DAG id.",
    );

  const ids = file.declared.map(({ id }) => id);
  const error =
    file.error ?? (await listLoadErrors(store.db)).find(({ path }) => path === file.path);
  if (error && (ids.length <= 1 || inFile !== undefined))
    throw refusal(error.code, `${error.location}: ${error.message}`, error.remedy);
  if (inFile === undefined ? ids.length === 1 : ids.includes(name))
    return inFile === undefined ? (ids[0] as string) : name;
  if (ids.length === 0)
    throw refusal(
      "dag/not-exported",
      `${file.path} exports no DAG.`,
      "Write `export default defineDag(…)`.",
    );
  throw refusal(
    "dag/ambiguous-file",
    `${file.path} holds the DAGs ${ids.join(", ")}.`,
    `Name one of them, as in: millrace dags test ${ids[0]}`,
  );
}

/** Finds files by path from here, the project or dags/, or else by name. The extension is optional. */
function filesNamed(
  { home, dagsDir }: Project,
  files: readonly FileSummary[],
  name: string,
): FileSummary[] {
  const spellings = (path: string): string[] => [path, path.replace(EXTENSION, "")];
  const paths = [realpathSync("."), home, dagsDir].map((folder) =>
    relative(home, resolve(folder, name)),
  );
  const byPath = files.filter(({ path }) =>
    spellings(path).some((spelling) => paths.includes(spelling)),
  );
  return byPath.length > 0
    ? byPath
    : files.filter(({ path }) => spellings(basename(path)).includes(name));
}

/** Gives a function that stamps the DAG files, and all that they imported or read when last loaded. */
export async function inputStamper({
  project,
  loader,
}: Runner): Promise<() => Map<string, string>> {
  const inputs = [...CONFIG_FILES, ...(await (await loader.local()).inputs())];
  const runtimes = new RuntimeFinder(project);
  return () =>
    new Map(
      [...discoverDagFiles(project, runtimes), ...inputs].map((path) => {
        const absolute = resolve(project.home, path);
        return [absolute, stampOf(absolute)];
      }),
    );
}
