// A DAG over time: the grid, the trends and the calendar.
import { z } from "zod";
import { viewCalendar } from "../../views/calendar.ts";
import { viewGrid, viewTrends } from "../../views/history.ts";
import { taskShape } from "../dag-shapes.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, maybeNumber, paging, runState, taskState, whole } from "../fields.ts";
import { briefRunShape } from "../run-shapes.ts";

const MAX_RUNS = 100;

const point = z.object({ state: taskState, duration: maybeNumber, rows: maybeNumber });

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
    ({ runner, params, query }) => viewGrid(runner, params.dag_id, query),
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
    ({ runner, params, query }) => viewTrends(runner, params.dag_id, query),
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
    ({ runner, params, query }) => viewCalendar(runner, params.dag_id, query.month),
  ),
];
