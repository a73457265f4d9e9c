import { parseInstant } from "@millrace/core/engine";
import { z } from "zod";
import { requireDag } from "../../runs/lookup.ts";
import { triggerRun } from "../../runs/manual-run.ts";
import { cancelRun, endRunByHand } from "../../runs/mark.ts";
import { searchRuns } from "../../store/queries/history.ts";
import { getRun, updateRun } from "../../store/queries/runs.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  conf,
  date,
  id,
  listOf,
  note,
  orderBy,
  paging,
  runState,
  runType,
  several,
  showList,
  updateMaskQuery,
} from "../fields.ts";
import { runShape, showRun } from "../run-shapes.ts";
import { DAG, dateIn, RUN, runNamed } from "../targets.ts";

const TIMES = {
  logical_date: "interval_start",
  run_after: "run_after",
  start_date: "started_at",
  end_date: "ended_at",
} as const;
const COMPARISONS = { gt: ">", gte: ">=", lt: "<", lte: "<=" } as const;

/** Such as `start_date_gte`. */
const TIME_FILTERS = Object.entries(TIMES).flatMap(([field, column]) =>
  Object.entries(COMPARISONS).map(([suffix, is]) => ({
    name: `${field}_${suffix}` as TimeFilter,
    column,
    is,
  })),
);
type TimeFilter = `${keyof typeof TIMES}_${keyof typeof COMPARISONS}`;

const timeFilters = Object.fromEntries(
  TIME_FILTERS.map(({ name }) => [name, date.optional()]),
) as Record<TimeFilter, z.ZodOptional<typeof date>>;

/** Airflow's clients send these fields even when they are not used. */
const unset = z
  .null("Leave it null: logical_date picks the interval, and the run starts at once")
  .optional();

export const runEndpoints = [
  endpoint(
    `POST ${DAG}/dagRuns`,
    {
      summary: "Trigger a run",
      role: "operator",
      body: z.strictObject({
        logical_date: date.nullable(),
        dag_run_id: id.nullish(),
        conf: conf.nullish(),
        note: note.optional(),
        data_interval_start: unset,
        data_interval_end: unset,
        run_after: unset,
      }),
      reply: runShape,
    },
    async ({ runner, store, params: { dag_id }, body, caller, audited }) => {
      const change = { action: "dags trigger", target: dag_id, detail: body.dag_run_id ?? "" };
      const run = await triggerRun(audited(change), runner.validateParams, {
        dagId: dag_id,
        conf: body.conf,
        runId: body.dag_run_id ?? undefined,
        date:
          body.logical_date === null
            ? undefined
            : await dateIn(store, dag_id, body.logical_date, "logical_date"),
        note: body.note ?? undefined,
        triggeredBy: caller.username,
        triggeredVia: caller.via,
      });
      return showRun(runner, run);
    },
  ),

  endpoint(
    `GET ${DAG}/dagRuns`,
    {
      summary: "List a DAG's runs, or with the id ~ those of all",
      role: "viewer",
      query: z.object({
        ...paging,
        state: several(runState).optional(),
        run_type: several(runType).optional(),
        ...timeFilters,
        order_by: orderBy({ id: "id", run_id: "run_id", state: "state", ...TIMES }),
      }),
      reply: listOf("dag_runs", runShape),
    },
    async ({ runner, store, params, query }) => {
      const dag = params.dag_id === "~" ? undefined : await requireDag(store.db, params.dag_id);
      const zone = dag ? (await store.version(dag.version)).manifest.timetable.timezone : "UTC";
      const bounds = TIME_FILTERS.flatMap(({ name, ...bound }) => {
        const text = query[name];
        return text === undefined ? [] : { ...bound, time: parseInstant(text, zone, name) };
      });
      const page = await searchRuns(store.db, {
        ...query,
        dagId: dag?.dag_id,
        states: query.state,
        types: query.run_type,
        bounds,
        order: query.order_by,
      });
      return showList("dag_runs", page, (run) => showRun(runner, run));
    },
  ),

  endpoint(
    `GET ${RUN}`,
    { summary: "Get a run", role: "viewer", reply: runShape },
    async ({ runner, store, params }) => showRun(runner, await runNamed(store.db, params)),
  ),

  endpoint(
    `PATCH ${RUN}`,
    {
      summary: "Mark a run, which stops its open tasks, or set its note",
      role: "operator",
      query: updateMaskQuery,
      body: z.strictObject({
        state: z.enum(["success", "failed"]).nullish(),
        note: note.optional(),
      }),
      reply: runShape,
    },
    async ({ runner, params, query, body, audited }) => {
      const { state, note } = applyUpdateMask(body, query);
      const changed = await audited({
        action: state ? "dags mark" : "dags note",
        target: params.dag_id,
        detail: `${params.dag_run_id} ${state ?? ""}`.trim(),
      }).write(async (tx) => {
        const run = await runNamed(tx.db, params);
        if (state) await endRunByHand(tx, run, state);
        if (note !== undefined) await updateRun(tx.db, run.id, { note: note || null });
        return getRun(tx.db, run.id);
      });
      return showRun(runner, changed);
    },
  ),

  endpoint(
    `POST ${RUN}/cancel`,
    { summary: "Stop a run that is queued or running", role: "operator", reply: runShape },
    async ({ runner, store, params, audited }) => {
      const change = { action: "dags cancel", target: params.dag_id, detail: params.dag_run_id };
      await audited(change).write(async (tx) => cancelRun(tx, await runNamed(tx.db, params)));
      return showRun(runner, await runNamed(store.db, params));
    },
  ),
];
