import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { isoTime } from "../iso-time.ts";
import { bundlesDir } from "../loader/link.ts";
import { runFilesDir } from "../project/run-files.ts";
import type { Runner } from "../runner.ts";
import {
  countRowsOf,
  deleteLogs,
  deleteRuns,
  deleteUnused,
  type OldRun,
  oldRuns,
} from "../store/queries/cleaning.ts";
import type { Db } from "../store/schema/tables.ts";
import { type Actor, audited } from "./audited.ts";

export interface CleanRequest {
  /** Runs that ended before this go. */
  readonly before: number;
  /** Who asked, for the audit log. Retention names nobody. */
  readonly actor?: Actor;
  readonly isDryRun?: boolean;
  readonly onlyLogs?: boolean;
  /** How many runs one transaction takes, so that a scheduler is never held up for long. */
  readonly batchSize?: number;
}

export type CleanCounts = Record<
  "dag_run" | "task_instance" | "task_try" | "log" | "task_files",
  number
>;

/** Deletes old runs with their logs and task files, and counts what went or would go. */
export async function cleanHistory(
  { project, store }: Pick<Runner, "project" | "store">,
  request: CleanRequest,
): Promise<CleanCounts> {
  const { before, actor, isDryRun = false, onlyLogs = false, batchSize = 100 } = request;
  const counts: CleanCounts = { dag_run: 0, task_instance: 0, task_try: 0, log: 0, task_files: 0 };

  const takeBatch = async (
    db: Db,
    afterKey: number,
  ): Promise<{ runs: OldRun[]; rows: Partial<CleanCounts> }> => {
    const runs = await oldRuns(db, before, afterKey, batchSize);
    if (runs.length === 0) return { runs, rows: {} };
    const keys = runs.map(({ id }) => id);
    const log = await countRowsOf(db, "log_chunk", keys);
    const rows = onlyLogs
      ? { log }
      : {
          log,
          dag_run: runs.length,
          task_instance: await countRowsOf(db, "task_instance", keys),
          task_try: await countRowsOf(db, "task_try", keys),
        };
    if (!isDryRun) await (onlyLogs ? deleteLogs : deleteRuns)(db, keys);
    return { runs, rows };
  };

  for (let afterKey: number | undefined = 0; afterKey !== undefined; await yieldToOthers()) {
    const from: number = afterKey;
    const { runs, rows } = isDryRun
      ? await takeBatch(store.db, from)
      : actor && from === 0
        ? await audited({ store }, actor, (tx, audit) => {
            audit({ action: "db clean", target: "", detail: `before ${isoTime(before)}` });
            return takeBatch(tx.db, from);
          })
        : await store.write((tx) => takeBatch(tx.db, from));
    for (const [name, count] of Object.entries(rows)) counts[name as keyof CleanCounts] += count;
    for (const run of onlyLogs ? [] : runs) {
      const folder = runFilesDir(project, { dagId: run.dag_id, runId: run.run_id, key: run.id });
      counts.task_files += (await filesIn(folder)).length;
      if (!isDryRun) await rm(folder, { recursive: true, force: true });
    }
    afterKey = runs.at(-1)?.id;
  }
  if (isDryRun || onlyLogs) return counts;

  await store.write(async (tx) => {
    await deleteUnused(tx.db, before);
    tx.announce("progress");
  });
  // Copies of stored bundles, which are written again on demand. A new one may be about to be imported.
  for (const path of await filesIn(bundlesDir(project))) {
    const stats = await stat(path).catch(() => undefined);
    if (stats && stats.mtimeMs < Math.min(before, Date.now() - 86_400_000))
      await rm(path, { force: true });
  }
  return counts;
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name));
}
