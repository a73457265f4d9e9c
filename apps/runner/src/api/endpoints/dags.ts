import { z } from "zod";
import { setPaused } from "../../actions/pause.ts";
import { isoTime } from "../../iso-time.ts";
import { BUNDLE_NAME } from "../../project/project.ts";
import { requireDag } from "../../runs/lookup.ts";
import { listLoadErrors } from "../../store/queries/dag-files.ts";
import { listDags } from "../../store/queries/dags.ts";
import { pageOf } from "../../store/queries/paging.ts";
import type { DagRow } from "../../store/schema/tables.ts";
import { dagShape, showDag } from "../dag-shapes.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, orderBy, paging, pagingQuery, several, showList, time } from "../fields.ts";
import { DAG } from "../targets.ts";

export const dagEndpoints = [
  endpoint(
    "GET /api/v2/dags",
    {
      summary: "List the DAGs",
      role: "viewer",
      query: z.object({
        ...paging,
        dag_id_pattern: id.default("").describe("A part of the id"),
        tags: several(id).optional().describe("Any of these"),
        paused: z.stringbool().optional(),
        exclude_stale: z.stringbool().default(true),
        order_by: orderBy({ dag_id: "dag_id" }),
      }),
      reply: listOf("dags", dagShape),
    },
    async ({ runner, store, query }) => {
      const part = query.dag_id_pattern.replace(/^%|%$/g, "").toLowerCase();
      const found: DagRow[] = [];
      for (const dag of await listDags(store.db)) {
        if (query.exclude_stale && dag.status === "missing") continue;
        if (query.paused === !dag.is_paused || !dag.dag_id.toLowerCase().includes(part)) continue;
        const tags = query.tags && (await store.version(dag.version)).manifest.tags;
        if (!tags || query.tags?.some((tag) => tags.includes(tag))) found.push(dag);
      }
      if (query.order_by.direction === "desc") found.reverse();
      return showList("dags", pageOf(found, query), (dag) => showDag(runner, dag));
    },
  ),

  endpoint(
    `GET ${DAG}`,
    { summary: "Get a DAG", role: "viewer", reply: dagShape },
    async ({ runner, store, params }) => showDag(runner, await requireDag(store.db, params.dag_id)),
  ),

  endpoint(
    `PATCH ${DAG}`,
    {
      summary: "Pause or unpause a DAG",
      role: "operator",
      query: z.object({ update_mask: z.literal("is_paused").optional() }),
      body: z.strictObject({ is_paused: z.boolean() }),
      reply: dagShape,
    },
    async ({ runner, params: { dag_id }, body: { is_paused }, audited }) => {
      const store = audited({ action: is_paused ? "dags pause" : "dags unpause", target: dag_id });
      return showDag(runner, await setPaused(store, dag_id, is_paused));
    },
  ),

  endpoint(
    "GET /api/v2/importErrors",
    {
      summary: "List the DAG files that fail to load",
      role: "viewer",
      query: pagingQuery,
      reply: listOf(
        "import_errors",
        z.object({
          import_error_id: z.number(),
          filename: z.string(),
          bundle_name: z.string(),
          stack_trace: z.string(),
          timestamp: time,
          location: z.string(),
          message: z.string(),
          remedy: z.string(),
        }),
      ),
    },
    async ({ runner, store, query }) => {
      const { items, total } = pageOf(await listLoadErrors(store.db), query);
      const { mask } = (await runner.vault.secrets()).masker;
      const import_errors = items.map(({ path, location, message, remedy, loadedAt }, place) => ({
        import_error_id: query.offset + place + 1,
        filename: path,
        bundle_name: BUNDLE_NAME,
        stack_trace: `${location}: ${mask(`${message}\n${remedy}`)}`,
        timestamp: isoTime(loadedAt),
        location,
        message: mask(message),
        remedy: mask(remedy),
      }));
      return { import_errors, total_entries: total };
    },
  ),
];
