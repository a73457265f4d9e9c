import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { discoverDagFiles } from "../loader/discover.ts";
import { type Project, readProject } from "../project/project.ts";
import { stampOf } from "../project/stamps.ts";
import { listFileStates } from "../store/queries/dag-files.ts";
import { reportError } from "./report-error.ts";
import { withRunner } from "./session.ts";
import { paint, tell } from "./terminal.ts";

const LOOK_EVERY_MS = 200;

/** Calls `work` again whenever a DAG file, or a file that one imports or reads at load, has changed. It ends when `work` gives false. */
export async function rerunOnChange(work: () => Promise<boolean>): Promise<void> {
  const project = readProject(process.env);
  let inputs: string[] = [];
  for (;;) {
    // From before the work, so that an edit made meanwhile counts.
    const before = stampAll(project, inputs);
    if (!(await work().catch((error: unknown) => (reportError(error), true)))) return;
    inputs = await withRunner(async ({ store }) =>
      [...(await listFileStates(store.db)).values()].flatMap(({ stamps }) => Object.keys(stamps)),
    );
    const known = new Map([...stampAll(project, inputs), ...before]);

    tell(paint("dim", "\nWatching for changes. Press Ctrl-C to end.", process.stderr));
    while ([...stampAll(project, inputs)].every(([path, stamp]) => known.get(path) === stamp))
      await sleep(LOOK_EVERY_MS);
    // An editor may save in several steps.
    await sleep(LOOK_EVERY_MS);
  }
}

function stampAll(project: Project, inputs: readonly string[]): Map<string, string> {
  return new Map(
    [...new Set([...discoverDagFiles(project), ...inputs])].map((path) => [
      path,
      stampOf(resolve(project.home, path)),
    ]),
  );
}
