import { formatDuration } from "@millrace/core";
import type {
  ErrorRecord,
  Json,
  Masker,
  TableSummary,
  TaskManifest,
  TaskState,
} from "@millrace/core/engine";
import { z } from "zod";
import { requireDag } from "../../runs/lookup.ts";
import { type TrySpan, trySpans } from "../../store/queries/history.ts";
import { findInstance, wholeTasks } from "../../store/queries/instances.ts";
import { listTries } from "../../store/queries/tries.ts";
import type { Db, Row, RunRow } from "../../store/schema/tables.ts";
import { readColumnChanges } from "../../views/task-output.ts";
import { whyRun, whyTask } from "../../views/why.ts";
import { endpoint } from "../endpoint.ts";
import { mapIndex, maybeNumber, maybeText, reason, taskState, whole } from "../fields.ts";
import {
  briefRunShape,
  runShape,
  showBriefRun,
  showRun,
  showSpan,
  spanFields,
} from "../run-shapes.ts";
import { runNamed } from "../targets.ts";

const briefTry = z.object({ try_number: z.number(), state: taskState, ...spanFields });

function showBriefTry(row: TrySpan): z.output<typeof briefTry> {
  return { try_number: row.try_number, state: row.state, ...showSpan(row) };
}

const tryShape = briefTry.extend({
  hostname: z.string(),
  error: z.object({ code: z.string(), message: z.string(), remedy: z.string() }).nullable(),
  options: z.unknown(),
  tables: z.array(
    z.object({
      path: z.string(),
      row_count: z.number(),
      columns: z.array(z.object({ name: z.string(), type: z.string() })),
      preview: z.array(z.array(maybeText)).nullable(),
      column_changes: z.array(z.object({ name: z.string(), before: maybeText, after: maybeText })),
    }),
  ),
});

async function showTry(
  db: Db,
  { mask, maskJson }: Masker,
  run: RunRow,
  row: Row<"task_try">,
): Promise<z.output<typeof tryShape>> {
  const error = JSON.parse(row.error ?? "null") as ErrorRecord | null;
  const tables = JSON.parse(row.tables ?? "[]") as TableSummary[];
  const changes = await readColumnChanges(
    db,
    run,
    { taskId: row.task_id, mapIndex: row.map_index },
    tables,
  );
  return {
    ...showBriefTry(row),
    hostname: row.host,
    error: error && { code: error.code, message: mask(error.message), remedy: mask(error.remedy) },
    options: maskJson(JSON.parse(row.rendered ?? "null") as Json),
    tables: tables.map(({ path, rowCount, columns, preview }, place) => ({
      path: mask(path),
      row_count: rowCount,
      columns: Object.entries(columns).map(([name, type]) => ({ name: mask(name), type })),
      preview: preview && preview.map((cells) => cells.map((cell) => cell && mask(cell))),
      column_changes: (changes[place] ?? []).map((change) => ({
        ...change,
        name: mask(change.name),
      })),
    })),
  };
}

function settingsOf(task: TaskManifest): Record<string, string | number> {
  return {
    operator: task.operator,
    owner: task.owner,
    trigger_rule: task.triggerRule,
    retries: task.retries === 0 ? 0 : `${task.retries}, after ${formatDuration(task.retryDelayMs)}`,
    timeout: task.timeoutMs === null ? "none" : formatDuration(task.timeoutMs),
    pool: task.pool,
    queue: task.queue,
    priority: task.priority,
  };
}

export const runPageEndpoints = [
  endpoint(
    "GET /api/ui/dags/{dag_id}/runs/{dag_run_id}",
    {
      summary: "A run with the times of its tasks and their tries, and what it waits for",
      role: "viewer",
      reply: runShape.extend({
        why: reason,
        tasks: z.array(
          z.object({
            task_id: z.string(),
            state: taskState,
            width: maybeNumber,
            ...spanFields,
            tries: z.array(briefTry),
          }),
        ),
      }),
    },
    async ({ runner, store, params }) => {
      const run = await runNamed(store.db, params);
      const { kind, sentence } = await whyRun(
        store,
        await requireDag(store.db, run.dag_id),
        run,
        await store.now(),
      );
      const tasks = (await wholeTasks(store.db, run.id)).filter(({ state }) => state !== "removed");
      const tries = new Map(tasks.map(({ task_id }) => [task_id, [] as TrySpan[]]));
      for (const span of await trySpans(store.db, run.id)) tries.get(span.task_id)?.push(span);
      return {
        ...(await showRun(runner, run)),
        why: { kind, sentence: (await runner.vault.secrets()).masker.mask(sentence) },
        tasks: tasks.map((row) => ({
          task_id: row.task_id,
          state: row.state as TaskState,
          width: row.width,
          ...showSpan(row),
          tries: (tries.get(row.task_id) ?? []).map(showBriefTry),
        })),
      };
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/runs/{dag_run_id}/tasks/{task_id}",
    {
      summary: "A task of a run with one of its tries in full, and what it waits for",
      role: "viewer",
      query: z.object({
        map_index: mapIndex,
        try: whole(0).optional().describe("Default: the last"),
      }),
      reply: z.object({
        run: briefRunShape,
        state: taskState,
        ...spanFields,
        width: maybeNumber,
        note: maybeText,
        is_marked: z.boolean(),
        why: reason,
        settings: z.record(z.string(), z.union([z.string(), z.number()])),
        tries: z.array(briefTry),
        shown_try: tryShape.nullable(),
      }),
    },
    async ({ runner, store, params, query }) => {
      const { db } = store;
      const { masker } = await runner.vault.secrets();
      const run = await runNamed(db, params);
      const name = { taskId: params.task_id, mapIndex: query.map_index };
      const { kind, sentence } = await whyTask(
        store,
        await requireDag(db, run.dag_id),
        run,
        name,
        await store.now(),
      );
      // A run that has not started has no rows yet.
      const row = await findInstance(db, run.id, name.taskId, name.mapIndex);
      const tries = row ? await listTries(db, row) : [];
      const shown = tries.find((each) => each.try_number === query.try) ?? tries.at(-1);
      const task = (await store.version(run.version)).graph.tasks.get(name.taskId);
      return {
        run: showBriefRun(run),
        state: (row?.state ?? "pending") as TaskState,
        ...showSpan(row ?? { started_at: null, ended_at: null }),
        width: row?.width ?? null,
        note: row?.note ? masker.mask(row.note) : null,
        is_marked: row?.is_marked === 1,
        why: { kind, sentence: masker.mask(sentence) },
        settings: task ? settingsOf(task) : {},
        tries: tries.map(showBriefTry),
        shown_try: shown ? await showTry(db, masker, run, shown) : null,
      };
    },
  ),
];
