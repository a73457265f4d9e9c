import { parseInstant } from "@millrace/core/engine";
import { z } from "zod";
import { requireDag } from "../../services/lookup.ts";
import { cancelRun, endRunByHand } from "../../services/mark.ts";
import { triggerRun } from "../../services/trigger.ts";
import { searchRuns } from "../../store/history.ts";
import { getRun, updateRun } from "../../store/runs.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  conf,
  date,
  id,
  listOf,
  note,
  paging,
  runState,
  several,
  showList,
  updateMaskQuery,
} from "../fields.ts";
import { runShape, showRun } from "../run-shapes.ts";
import { DAG, dateIn, RUN, runNamed } from "../targets.ts";

const ORDERS = {
  id: "id",
  run_id: "run_id",
  state: "state",
  logical_date: "interval_start",
  run_after: "run_after",
  start_date: "started_at",
  end_date: "ended_at",
} as const;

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
    async ({ runtime, store, params: { dag_id }, body, caller, audited }) => {
      const change = { action: "dags trigger", target: dag_id, detail: body.dag_run_id ?? "" };
      const run = await triggerRun(audited(change), runtime.validateParams, {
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
      return showRun(runtime, run);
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
        logical_date_gte: date.optional(),
        logical_date_lte: date.optional(),
        order_by: z.enum(Object.keys(ORDERS).flatMap((name) => [name, `-${name}`])).default("id"),
      }),
      reply: listOf("dag_runs", runShape),
    },
    async ({ runtime, store, params, query }) => {
      const dag = params.dag_id === "~" ? undefined : await requireDag(store.db, params.dag_id);
      const zone = dag ? (await store.version(dag.version)).manifest.timetable.timezone : "UTC";
      const [from, to] = (["logical_date_gte", "logical_date_lte"] as const).map((name) =>
        query[name] === undefined ? undefined : parseInstant(query[name], zone, name),
      );
      const page = await searchRuns(store.db, {
        ...query,
        dagId: dag?.dag_id,
        states: query.state,
        from,
        to,
        orderBy: ORDERS[query.order_by.replace("-", "") as keyof typeof ORDERS],
        direction: query.order_by.startsWith("-") ? "desc" : "asc",
      });
      return showList("dag_runs", page, (run) => showRun(runtime, run));
    },
  ),

  endpoint(
    `GET ${RUN}`,
    { summary: "Get a run", role: "viewer", reply: runShape },
    async ({ runtime, store, params }) => showRun(runtime, await runNamed(store.db, params)),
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
    async ({ runtime, params, query, body, audited }) => {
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
      return showRun(runtime, changed);
    },
  ),

  endpoint(
    `POST ${RUN}/cancel`,
    { summary: "Stop a run that is queued or running", role: "operator", reply: runShape },
    async ({ runtime, store, params, audited }) => {
      const change = { action: "dags cancel", target: params.dag_id, detail: params.dag_run_id };
      await audited(change).write(async (tx) => cancelRun(tx, await runNamed(tx.db, params)));
      return showRun(runtime, await runNamed(store.db, params));
    },
  ),
];
