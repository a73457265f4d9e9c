import { notFound } from "@millrace/core/engine";
import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import { type ClearRequest, clearTasks, previewClear } from "../../runs/clear-tasks.ts";
import { requireInstance } from "../../runs/lookup.ts";
import { markTask } from "../../runs/mark.ts";
import { instanceName } from "../../scheduling/instance-name.ts";
import { searchInstances } from "../../store/queries/history.ts";
import { updateInstances } from "../../store/queries/instances.ts";
import { readShownResult } from "../../views/task-output.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  id,
  listOf,
  mapIndex,
  MAX_INT,
  note,
  orderBy,
  paging,
  several,
  showList,
  taskState,
  time,
  updateMaskQuery,
} from "../fields.ts";
import { instanceShape, showInstance } from "../run-shapes.ts";
import { RUN, runNamed, TASK } from "../targets.ts";

const itemQuery = z.object({ map_index: mapIndex });

export const instanceEndpoints = [
  endpoint(
    `GET ${RUN}/taskInstances`,
    {
      summary: "List a run's tasks; a mapped one appears as its items",
      role: "viewer",
      query: z.object({
        ...paging,
        task_id: id.optional(),
        state: several(taskState).optional(),
        order_by: orderBy({
          id: "id",
          map_index: "map_index",
          state: "state",
          start_date: "started_at",
          end_date: "ended_at",
        }),
      }),
      reply: listOf("task_instances", instanceShape),
    },
    async ({ runner, store, params, query }) => {
      const run = await runNamed(store.db, params);
      const search = {
        ...query,
        taskId: query.task_id,
        states: query.state,
        order: query.order_by,
      };
      const page = await searchInstances(store.db, run.id, search);
      return showList("task_instances", page, (row) => showInstance(runner, run, row));
    },
  ),

  endpoint(
    `GET ${TASK}`,
    { summary: "Get a task of a run", role: "viewer", query: itemQuery, reply: instanceShape },
    async ({ runner, store, params, query }) => {
      const run = await runNamed(store.db, params);
      return showInstance(
        runner,
        run,
        await requireInstance(store, run, params.task_id, query.map_index),
      );
    },
  ),

  endpoint(
    `PATCH ${TASK}`,
    {
      summary: "Mark a task, which stops it if it runs, or set its note",
      role: "operator",
      query: itemQuery.extend(updateMaskQuery.shape),
      body: z.strictObject({
        new_state: z.enum(["success", "failed", "skipped"]).nullish(),
        note: note.optional(),
      }),
      reply: listOf("task_instances", instanceShape),
    },
    async ({ runner, store, params, query, body, audited }) => {
      const { new_state, note } = applyUpdateMask(body, query);
      const task = { taskId: params.task_id, mapIndex: query.map_index };
      await audited({
        action: new_state ? "tasks mark" : "tasks note",
        target: params.dag_id,
        detail: `${instanceName(task)} ${params.dag_run_id} ${new_state ?? ""}`.trim(),
      }).write(async (tx) => {
        const run = await runNamed(tx.db, params);
        if (new_state) await markTask(tx, run.id, task, new_state);
        const row = await requireInstance(tx, run, task.taskId, task.mapIndex);
        if (note !== undefined) await updateInstances(tx.db, [row.id], { note: note || null });
      });
      const run = await runNamed(store.db, params);
      const row = await requireInstance(store, run, task.taskId, task.mapIndex);
      return { task_instances: [await showInstance(runner, run, row)], total_entries: 1 };
    },
  ),

  endpoint(
    `GET ${TASK}/xcomEntries/return_value`,
    {
      summary: "Get a task's value, with its secrets masked",
      role: "viewer",
      query: itemQuery.extend({
        deserialize: z.stringbool().optional().describe("A value always comes as JSON"),
      }),
      reply: z.object({
        key: z.string(),
        value: z.unknown(),
        timestamp: time,
        task_id: z.string(),
        dag_id: z.string(),
        run_id: z.string(),
        map_index: z.number(),
        logical_date: time,
      }),
    },
    async ({ runner, store, params, query }) => {
      const run = await runNamed(store.db, params);
      const row = await requireInstance(store, run, params.task_id, query.map_index);
      const value = await readShownResult(store.db, runner.vault, row);
      if (value === undefined)
        throw notFound(
          "task/no-value",
          `Task "${row.task_id}" has no value in run "${run.run_id}", where it is ${row.state}.`,
          "A task has one once it has run and succeeded.",
        );
      return {
        key: "return_value",
        value,
        timestamp: isoTime(row.ended_at ?? run.queued_at),
        task_id: row.task_id,
        dag_id: run.dag_id,
        run_id: run.run_id,
        map_index: row.map_index,
        logical_date: isoTime(run.interval_start),
      };
    },
  ),

  endpoint(
    `POST ${RUN}/clear`,
    {
      summary: "Run tasks again, or unless dry_run is false only list those that would",
      role: "operator",
      body: z.strictObject({
        dry_run: z.boolean().default(true),
        task_ids: z.array(id).min(1).max(5000).optional().describe("Default: all"),
        map_index: z.int().min(0).max(MAX_INT).optional(),
        include_upstream: z.boolean().default(false),
        include_downstream: z.boolean().default(false),
        only_failed: z.boolean().default(false),
        run_on_latest_version: z.boolean().default(true),
      }),
      reply: listOf(
        "task_instances",
        z.object({
          task_id: z.string(),
          map_index: z.number(),
          state: taskState.describe("Before the clear"),
        }),
      ),
    },
    async ({ store, params, body, audited }) => {
      const request: ClearRequest = {
        taskIds: body.task_ids,
        mapIndex: body.map_index,
        upstream: body.include_upstream,
        downstream: body.include_downstream,
        onlyFailed: body.only_failed,
        keepVersion: !body.run_on_latest_version,
      };
      const detail = [params.dag_run_id, ...(body.task_ids ?? [])].join(" ");
      const tasks = body.dry_run
        ? await previewClear(store, await runNamed(store.db, params), request)
        : await audited({ action: "tasks clear", target: params.dag_id, detail }).write(
            async (tx) => clearTasks(tx, (await runNamed(tx.db, params)).id, request),
          );
      const task_instances = tasks.map((task) => ({
        task_id: task.taskId,
        map_index: task.mapIndex,
        state: task.state === "removed" ? ("pending" as const) : task.state,
      }));
      return { task_instances, total_entries: tasks.length };
    },
  ),
];
