// A DAG over time: the grid, the trends and the calendar.
import {
  parseInstant,
  type TableSummary,
  type TaskManifest,
  type TaskState,
} from "@millrace/core/engine";
import { z } from "zod";
import { previewBackfill } from "../../actions/backfills.ts";
import { requireDag } from "../../runs/lookup.ts";
import { statesOfRuns, type TaskOutcome, taskOutcomes } from "../../store/queries/history.ts";
import { countRuns, recentRuns } from "../../store/queries/overview.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { findRun } from "../../store/queries/runs.ts";
import { showTask, taskShape } from "../dag-shapes.ts";
import { endpoint } from "../endpoint.ts";
import {
  id,
  listOf,
  maybeNumber,
  paging,
  runState,
  secondsBetween,
  taskState,
  whole,
} from "../fields.ts";
import { briefRunShape, showBriefRun } from "../run-shapes.ts";

const MAX_RUNS = 100;
const DAY_MS = 24 * 60 * 60_000;
const LEGEND = taskState.options;
const LETTERS = new Map<string | undefined, string>(
  LEGEND.map((state, place) => [state, place.toString(36)]),
);

const point = z.object({ state: taskState, duration: maybeNumber, rows: maybeNumber });

function pointOf({ state, started_at, ended_at, tables }: TaskOutcome): z.output<typeof point> {
  const summaries = state === "success" && tables ? (JSON.parse(tables) as TableSummary[]) : [];
  return {
    state: state as TaskState,
    duration: secondsBetween(started_at, ended_at),
    rows: summaries.length > 0 ? summaries.reduce((sum, table) => sum + table.rowCount, 0) : null,
  };
}

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export const historyEndpoints = [
  endpoint(
    "GET /api/ui/dags/{dag_id}/grid",
    {
      summary: "The state of each task in a page of runs",
      role: "viewer",
      query: z.object({
        limit: whole(1, MAX_RUNS).default(25),
        offset: whole(0).optional().describe("How many newer runs to leave out"),
        around: id.optional().describe("With no offset: the page that holds this run"),
      }),
      reply: listOf(
        "runs",
        briefRunShape.extend({
          cells: z
            .string()
            .describe('For each task, the place of its state in the legend, in base 36, or "-"'),
        }),
      ).extend({ offset: z.number(), tasks: z.array(taskShape), legend: z.array(taskState) }),
    },
    async ({ store, params: { dag_id }, query: { limit, ...query } }) => {
      const { db } = store;
      const dag = await requireDag(db, dag_id);
      const wanted =
        query.around === undefined ? undefined : await findRun(db, dag_id, query.around);
      const offset =
        query.offset ??
        (wanted ? Math.floor((await countRuns(db, dag_id, wanted)) / limit) * limit : 0);
      const runs = await recentRuns(db, dag_id, limit, offset);

      // Tasks that only older versions had come last.
      const tasks = new Map<string, TaskManifest>();
      for (const version of new Set([dag.version, ...runs.map((run) => run.version)]))
        for (const task of (await store.version(version)).manifest.tasks)
          if (!tasks.has(task.id)) tasks.set(task.id, task);
      const taskIds = [...tasks.keys()];
      const states = await statesOfRuns(
        db,
        runs.map((run) => run.id),
      );
      return {
        runs: runs.reverse().map((run) => {
          const ofRun = states.get(run.id);
          const cells = taskIds.map((taskId) => LETTERS.get(ofRun?.get(taskId)) ?? "-").join("");
          return { ...showBriefRun(run), cells };
        }),
        total_entries: await countRuns(db, dag_id),
        offset,
        tasks: [...tasks.values()].map(showTask),
        legend: LEGEND,
      };
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/trends",
    {
      summary: "For a page of tasks, the duration and row count in each recent run",
      role: "viewer",
      query: z.object({
        limit: whole(1, 50).default(20),
        offset: paging.offset,
        runs: whole(1, MAX_RUNS).default(50),
      }),
      reply: listOf(
        "tasks",
        z.object({ task_id: z.string(), points: z.array(point.nullable()) }),
      ).extend({
        runs: z.array(briefRunShape),
      }),
    },
    async ({ store, params: { dag_id }, query }) => {
      const { graph } = await store.version((await requireDag(store.db, dag_id)).version);
      const runs = (await recentRuns(store.db, dag_id, query.runs)).reverse();
      const { items, total } = pageOf([...graph.tasks.keys()], query);
      const outcomes = await taskOutcomes(
        store.db,
        runs.map((run) => run.id),
        items,
      );
      const points = new Map(outcomes.map((row) => [`${row.run} ${row.task_id}`, pointOf(row)]));
      return {
        runs: runs.map(showBriefRun),
        tasks: items.map((task_id) => ({
          task_id,
          points: runs.map((run) => points.get(`${run.id} ${task_id}`) ?? null),
        })),
        total_entries: total,
      };
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/calendar",
    {
      summary:
        "For each day of a month in the DAG's time zone, the states of the intervals that start on it",
      role: "viewer",
      query: z.object({ month: z.string().regex(/^[12]\d{3}-(0[1-9]|1[0-2])$/) }),
      reply: z.record(
        z.string(),
        z.partialRecord(z.enum([...runState.options, "gap"]), z.number()),
      ),
    },
    async ({ store, params: { dag_id }, query }) => {
      const dag = await requireDag(store.db, dag_id);
      const { timezone } = (await store.version(dag.version)).manifest.timetable;
      const now = await store.now();
      const days: Record<string, Record<string, number>> = {};
      for (let at = Date.parse(query.month); dayOf(at).startsWith(query.month); at += DAY_MS) {
        const from = parseInstant(dayOf(at), timezone, "The day");
        const to = parseInstant(dayOf(at + DAY_MS), timezone, "The day") - 1;
        for (const step of await previewBackfill(
          store,
          dag,
          { from, to, reprocess: "none" },
          now,
        )) {
          if (step.start < from || step.start > to) continue;
          const counts = (days[dayOf(at)] ??= {});
          counts[step.state ?? "gap"] = (counts[step.state ?? "gap"] ?? 0) + 1;
        }
        // A dense schedule takes a while, and the scheduler may share this process.
        await new Promise(setImmediate);
      }
      return days;
    },
  ),
];
