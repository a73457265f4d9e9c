import { notFound } from "@millrace/core/engine";
import { z } from "zod";
import type { Runner } from "../../runner.ts";
import { requireInstance } from "../../runs/lookup.ts";
import { runLogKey } from "../../store/queries/callbacks.ts";
import { type LogLine, readLog } from "../../store/queries/logs.ts";
import type { TryKey } from "../../store/queries/tries.ts";
import { endpoint, streamed } from "../endpoint.ts";
import { id, mapIndex, maybeText, time, whole } from "../fields.ts";
import { parsePart } from "../problems.ts";
import { runNamed, TASK } from "../targets.ts";

const cursor = whole(0, Number.MAX_SAFE_INTEGER).default(0);

/** Lines are masked when stored, and again here for the secrets that were added since. */
async function readShownLog(
  { store, vault }: Runner,
  key: TryKey,
  from: number,
): ReturnType<typeof readLog> {
  const page = await readLog(store.db, key, from);
  const { mask } = (await vault.secrets()).masker;
  return { ...page, lines: page.lines.map(([at, level, text]) => [at, level, mask(text)]) };
}

/** Airflow's logs open with these two, which scripts skip. */
const GROUP_MARKERS = [
  { event: "::group::Log message source details", sources: ["millrace"] },
  { event: "::endgroup::" },
];

function entryOf([at, level, event]: LogLine): object {
  const timestamp = new Date(at).toISOString();
  return { timestamp, level: level === "warn" ? "warning" : level, event, logger: "task" };
}

interface Layout {
  readonly type: string;
  readonly head: string;
  line(line: LogLine, isFirst: boolean): string;
  tail(token: string | null): string;
}

function layoutFor(accept: string, markers: readonly object[]): Layout {
  const heads = markers.map((marker) => JSON.stringify(marker));
  if (accept.includes("application/x-ndjson"))
    return {
      type: "application/x-ndjson",
      head: heads.map((head) => `${head}\n`).join(""),
      line: (line) => `${JSON.stringify(entryOf(line))}\n`,
      tail: () => "",
    };
  if (accept.startsWith("text/plain"))
    return {
      type: "text/plain; charset=utf-8",
      head: "",
      line: ([at, level, text]) => `${new Date(at).toISOString()} ${level.toUpperCase()} ${text}\n`,
      tail: () => "",
    };
  return {
    type: "application/json",
    head: `{"content":[${heads.join()}`,
    line: (line, isFirst) =>
      `${isFirst && heads.length === 0 ? "" : ","}${JSON.stringify(entryOf(line))}`,
    tail: (token) => `],"continuation_token":${JSON.stringify(token)}}`,
  };
}

/** A page at a time, since a log may be far larger than a server should hold. */
async function* logBytes(
  runner: Runner,
  key: TryKey,
  layout: Layout,
  { from = 0, isOpen }: { from: number | undefined; isOpen: boolean },
): AsyncGenerator<Buffer> {
  yield Buffer.from(layout.head);
  let page = { cursor: from, hasMore: true, lines: [] as LogLine[] };
  let count = 0;
  while (page.hasMore) {
    page = await readShownLog(runner, key, page.cursor);
    yield Buffer.from(page.lines.map((line) => layout.line(line, count++ === 0)).join(""));
    await new Promise(setImmediate);
  }
  yield Buffer.from(layout.tail(isOpen ? String(page.cursor) : null));
}

export const logEndpoints = [
  endpoint(
    `GET ${TASK}/logs/{try_number}`,
    {
      summary: "Get the log of one try, as JSON, application/x-ndjson or text/plain",
      role: "viewer",
      query: z.object({
        map_index: mapIndex,
        full_content: z.stringbool().optional().describe("A log always comes whole"),
        token: cursor.unwrap().optional().describe("A continuation_token, for the lines since"),
      }),
      reply: z.object({
        content: z.array(
          z.object({
            event: z.string(),
            timestamp: time.optional(),
            level: z.string().optional(),
            logger: z.string().optional(),
            sources: z.array(z.string()).optional(),
          }),
        ),
        continuation_token: maybeText.describe("Null once the try has ended"),
      }),
    },
    async ({ http, runner, store, params, query }) => {
      const tryNumber = parsePart(["path", "try_number"], whole(0), params.try_number);
      const run = await runNamed(store.db, params);
      const row = await requireInstance(store, run, params.task_id, query.map_index);
      if (tryNumber > row.try_number)
        throw notFound(
          "task/no-log",
          `Task "${row.task_id}" has no try ${tryNumber} in run "${run.run_id}".`,
          `Its try_number is ${row.try_number}.`,
        );
      const isOpen =
        tryNumber === row.try_number && (row.lease_token !== null || row.resumes_try === 1);
      const from = query.token;
      const layout = layoutFor(
        http.req.header("accept") ?? "",
        from === undefined ? GROUP_MARKERS : [],
      );
      const bytes = logBytes(runner, { ...row, try_number: tryNumber }, layout, { from, isOpen });
      return streamed(http, layout.type, bytes);
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/runs/{dag_run_id}/log",
    {
      summary: "A page of a try's log, or with no task of the run's own",
      role: "viewer",
      query: z.object({
        task_id: id.optional(),
        map_index: mapIndex,
        try: whole(0).default(1),
        cursor,
      }),
      reply: z.object({
        lines: z.array(
          z.tuple([z.number(), z.enum(["debug", "info", "warn", "error"]), z.string()]),
        ),
        cursor: z.number(),
        has_more: z.boolean(),
      }),
    },
    async ({ runner, store, params, query }) => {
      const run = (await runNamed(store.db, params)).id;
      const { task_id, map_index } = query;
      const key = task_id ? { run, task_id, map_index, try_number: query.try } : runLogKey(run);
      const { lines, cursor, hasMore } = await readShownLog(runner, key, query.cursor);
      return { lines, cursor, has_more: hasMore };
    },
  ),
];
