import { z } from "zod";
import { viewAssets } from "../../views/assets.ts";
import { endpoint } from "../endpoint.ts";
import { asList, id, listOf, paging, time } from "../fields.ts";

const assetShape = z.object({
  uri: z.string(),
  producing_dags: z.array(z.string()),
  scheduled_dags: z.array(z.string()),
  last_update: z
    .object({ dag_id: z.string(), dag_run_id: z.string(), task_id: z.string(), timestamp: time })
    .nullable(),
});

export const assetEndpoints = [
  endpoint(
    "GET /api/v2/assets",
    {
      summary: "List the assets, with the DAGs that update them and those that they start",
      role: "viewer",
      query: z.object({ ...paging, uri_pattern: id.default("") }),
      reply: listOf("assets", assetShape),
    },
    async ({ runner, query }) =>
      asList("assets", await viewAssets(runner, query.uri_pattern, query)),
  ),
];
