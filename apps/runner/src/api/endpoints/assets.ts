import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import { listAssetLinks, recentAssetEvents } from "../../store/assets.ts";
import { pageOf } from "../../store/paging.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, paging, time } from "../fields.ts";

const RECENT_UPDATES = 5;

const assetShape = z.object({
  uri: z.string(),
  producing_dags: z.array(z.string()),
  scheduled_dags: z.array(z.string()),
  recent_updates: z.array(
    z.object({ dag_id: z.string(), dag_run_id: z.string(), task_id: z.string(), timestamp: time }),
  ),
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
    async ({ runtime, store: { db }, query }) => {
      const { mask } = (await runtime.vault.secrets()).masker;
      const links = new Map<string, { producer: string[]; consumer: string[] }>();
      for (const { uri, role, dag_id } of await listAssetLinks(db)) {
        if (!mask(uri).toLowerCase().includes(query.uri_pattern.toLowerCase())) continue;
        if (!links.has(uri)) links.set(uri, { producer: [], consumer: [] });
        links.get(uri)?.[role].push(dag_id);
      }
      const { items, total } = pageOf([...links], query);
      const assets = items.map(async ([uri, { producer, consumer }]) => ({
        uri: mask(uri),
        producing_dags: producer,
        scheduled_dags: consumer,
        recent_updates: (await recentAssetEvents(db, uri, RECENT_UPDATES)).map((event) => ({
          dag_id: event.dag_id,
          dag_run_id: event.run_id,
          task_id: event.task_id,
          timestamp: isoTime(event.created_at),
        })),
      }));
      return { assets: await Promise.all(assets), total_entries: total };
    },
  ),
];
