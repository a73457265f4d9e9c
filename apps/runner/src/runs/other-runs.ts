// How a task looks beyond its own run: `latestOnly` at later runs, and `dependsOnPast` at the one before.
import {
  isOvertaken,
  pastRunTypes,
  satisfiesPast,
  type TaskManifest,
  tasksOfPast,
} from "@millrace/core/engine";
import { taskStates } from "../store/queries/task-states.ts";
import {
  hasLaterAssetRun,
  isFirstOfBackfill,
  previousClaim,
  previousOfType,
  type PreviousRun,
} from "../store/queries/previous-runs.ts";
import type { Version } from "../store/queries/versions.ts";
import type { Db, InstanceState, RunRow } from "../store/schema/tables.ts";

/** What keeps a task with `dependsOnPast` waiting. */
export interface PastBlocker {
  readonly previous: PreviousRun;
  /** This is undefined if that run has not started, or was cleaned away. */
  readonly task?: { readonly id: string; readonly state: InstanceState };
}

export async function isLatestRun(
  db: Db,
  run: RunRow,
  { manifest }: Version,
  now: number,
): Promise<boolean> {
  if (run.type === "asset_triggered") return !(await hasLaterAssetRun(db, run));
  const interval = { start: run.interval_start, end: run.interval_end };
  return !isOvertaken(manifest.timetable, { ...interval, type: run.type }, now);
}

export async function pastBlocker(
  db: Db,
  run: RunRow,
  version: Version,
  task: TaskManifest,
): Promise<PastBlocker | undefined> {
  const previous = task.dependsOnPast && (await previousRun(db, run, version));
  if (!previous) return undefined;
  if (previous.id === null) return previous.state === "success" ? undefined : { previous };

  const rows = await taskStates(db, [
    { run: previous.id, taskIds: tasksOfPast(version.graph, task) },
  ]);
  // A run that has started has a row for each of its tasks, so a task without one is new.
  if (rows.length === 0 && previous.state === "queued") return { previous };
  const unmet = rows.filter(({ state }) => !satisfiesPast(state));
  const row = unmet.find(({ task_id }) => task_id === task.id) ?? unmet[0];
  return row && { previous, task: { id: row.task_id, state: row.state } };
}

async function previousRun(
  db: Db,
  run: RunRow,
  { manifest }: Version,
): Promise<PreviousRun | undefined> {
  if (!run.is_dated) return undefined;
  const types = pastRunTypes(manifest, {
    type: run.type,
    isFirstOfBackfill: await isFirstOfBackfill(db, run),
  });
  const claimed = types.includes("scheduled") ? await previousClaim(db, run) : undefined;
  const unclaimed = types.find((type) => type !== "scheduled" && type !== "backfill");
  return (unclaimed && (await previousOfType(db, run, unclaimed, claimed?.start))) ?? claimed;
}
