import assert from "node:assert/strict";
import { defineDag } from "@millrace/core";
import {
  createGraph,
  pastRunTypes,
  type RunType,
  satisfiesPast,
  type TaskManifest,
  tasksOfPast,
} from "@millrace/core/engine";
import { manifestOf } from "../manifest-of.ts";

interface Run {
  readonly day: number;
  readonly type: RunType;
  /** A task that the run does not have is null. */
  readonly states?: Readonly<Record<string, string | null>>;
}

interface PreviousRunCase {
  readonly catchup: boolean;
  readonly waitForDownstream: boolean;
  /** The last one is asked about. */
  readonly runs: readonly Run[];
  readonly expected: "run" | "wait";
}

export async function checkPreviousRun(vector: PreviousRunCase): Promise<void> {
  const { catchup, waitForDownstream, runs } = vector;
  const behaviours = { previousRun: "byLogicalDate" } as const;
  const manifest = await manifestOf(
    defineDag(
      { id: "past", schedule: "@daily", startDate: "2024-01-01", catchup, behaviours },
      (dag) => {
        const task = dag.task("task", {}, () => {}, {
          dependsOnPast: waitForDownstream ? "withChildren" : true,
        });
        dag.task("child", { task }, () => {});
      },
    ),
  );
  const run = runs.at(-1) as Run;
  const isFirstOfBackfill = runs.find(({ type }) => type === "backfill") === run;
  const types = pastRunTypes(manifest, { type: run.type, isFirstOfBackfill });
  const previous = runs.findLast(({ day, type }) => day < run.day && types.includes(type));
  const states = tasksOfPast(createGraph(manifest), manifest.tasks[0] as TaskManifest).map(
    (taskId) => previous?.states?.[taskId] ?? undefined,
  );
  // Airflow waits for a task that the previous run does not have, though it can never succeed there.
  const isNew = previous?.states?.task === null || previous?.states?.task === "removed";
  assert.equal(states.every(satisfiesPast) ? "run" : "wait", isNew ? "run" : vector.expected);
}
