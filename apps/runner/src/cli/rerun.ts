import { setTimeout as sleep } from "node:timers/promises";
import { inputStamper } from "../actions/load-dags.ts";
import { reportError } from "./report-error.ts";
import { withRunner } from "./session.ts";
import { paint, tell } from "./terminal.ts";

const LOOK_EVERY_MS = 200;

/** Calls `work` again whenever a DAG file, or a file that one imports or reads at load, has changed. It ends when `work` gives false. */
export async function rerunOnChange(work: () => Promise<boolean>): Promise<void> {
  let stampAll = await withRunner(inputStamper);
  for (;;) {
    // The stamps are taken before the work, so that an edit made meanwhile counts.
    const before = stampAll();
    if (!(await work().catch((error: unknown) => (reportError(error), true)))) return;
    stampAll = await withRunner(inputStamper);
    const known = new Map([...stampAll(), ...before]);
    tell(paint("dim", "\nWatching for changes. Press Ctrl-C to end.", process.stderr));
    while ([...stampAll()].every(([path, stamp]) => known.get(path) === stamp))
      await sleep(LOOK_EVERY_MS);
    // An editor may save in several steps.
    await sleep(LOOK_EVERY_MS);
  }
}
