import { isoTime } from "../iso-time.ts";
import { mapPage, pageOf, type Paging } from "../paging.ts";
import { lastAssetEvent, listAssetLinks } from "../store/queries/assets.ts";
import { defineView, maskerOf } from "./view.ts";

/** Lists the assets, with the DAGs that update them and those that they start. */
export const viewAssets = defineView(
  async (runner, uriPart: string, paging: Paging) => {
    const { db } = runner.store;
    const { mask } = await maskerOf(runner);
    const links = new Map<string, { producer: string[]; consumer: string[] }>();
    for (const { uri, role, dag_id } of await listAssetLinks(db)) {
      // Searching the unmasked text would confirm guesses at a secret.
      if (!mask(uri).toLowerCase().includes(uriPart.toLowerCase())) continue;
      if (!links.has(uri)) links.set(uri, { producer: [], consumer: [] });
      links.get(uri)?.[role].push(dag_id);
    }
    return mapPage(pageOf([...links], paging), async ([uri, { producer, consumer }]) => {
      const last = await lastAssetEvent(db, uri);
      return {
        uri,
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
    });
  },
  ["producing_dags", "scheduled_dags"],
);
