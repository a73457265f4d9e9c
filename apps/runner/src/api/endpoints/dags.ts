import { z } from "zod";
import { setPaused } from "../../actions/pause.ts";
import { isoTime } from "../../iso-time.ts";
import { pageOf } from "../../paging.ts";
import { BUNDLE_NAME } from "../../project/project.ts";
import { viewLoadErrors } from "../../views/dag-files.ts";
import { viewDag, viewDags } from "../../views/dags.ts";
import { dagShape } from "../dag-shapes.ts";
import { endpoint } from "../endpoint.ts";
import { asList, id, listOf, orderBy, paging, pagingQuery, several, time } from "../fields.ts";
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
        order_by: orderBy(["dag_id"]),
      }),
      reply: listOf("dags", dagShape),
    },
    async ({ runner, query }) => {
      const search = {
        statuses: query.exclude_stale ? (["active", "broken"] as const) : undefined,
        idPart: query.dag_id_pattern.replace(/^%|%$/g, ""),
        tags: query.tags,
        isPaused: query.paused,
        isDescending: query.order_by.direction === "desc",
      };
      return asList("dags", await viewDags(runner, search, query));
    },
  ),

  endpoint(
    `GET ${DAG}`,
    { summary: "Get a DAG", role: "viewer", reply: dagShape },
    ({ runner, params }) => viewDag(runner, params.dag_id),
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
    async ({ runner, caller, params, body }) => {
      await setPaused(runner, caller, [params.dag_id], body.is_paused);
      return viewDag(runner, params.dag_id);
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
    async ({ runner, query }) => {
      const { items, total } = pageOf(await viewLoadErrors(runner), query);
      const import_errors = items.map(({ path, location, message, remedy, loadedAt }, place) => ({
        import_error_id: query.offset + place + 1,
        filename: path,
        bundle_name: BUNDLE_NAME,
        stack_trace: `${location}: ${message}\n${remedy}`,
        timestamp: isoTime(loadedAt),
        location,
        message,
        remedy,
      }));
      return { import_errors, total_entries: total };
    },
  ),
];
