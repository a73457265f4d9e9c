import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import { lastAssetEvent, listAssetLinks } from "../../store/queries/assets.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, paging, showList, time } from "../fields.ts";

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
    async ({ runner, store: { db }, query }) => {
      const { mask } = (await runner.vault.secrets()).masker;
      const links = new Map<string, { producer: string[]; consumer: string[] }>();
      for (const { uri, role, dag_id } of await listAssetLinks(db)) {
        if (!mask(uri).toLowerCase().includes(query.uri_pattern.toLowerCase())) continue;
        if (!links.has(uri)) links.set(uri, { producer: [], consumer: [] });
        links.get(uri)?.[role].push(dag_id);
      }
      return showList(
        "assets",
        pageOf([...links], query),
        async ([uri, { producer, consumer }]) => {
          const last = await lastAssetEvent(db, uri);
          return {
            uri: mask(uri),
            producing_dags: producer,
            scheduled_dags: consumer,
            last_update: last
              ? {
                  dag_id: last.dag_id,
                  dag_run_id: last.run_id,
                  task_id: last.task_id,
                  timestamp: isoTime(last.created_at),
                }
              : null,
          };
        },
      );
    },
  ),
];
