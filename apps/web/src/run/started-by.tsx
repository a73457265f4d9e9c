import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../api/queries.ts";
import { UpdateInterval, UpdateSource } from "../home/asset-updates.tsx";
import { formatCount } from "../ui/format.ts";

const MAX_LISTED = 5;

/** Lists the updates of assets that started a run. */
export function StartedBy({ run }: { run: { dag_id: string; dag_run_id: string } }): ReactNode {
  const { data } = useApi("GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/upstreamAssetEvents", {
    params: { dag_id: run.dag_id, dag_run_id: run.dag_run_id },
    query: { limit: MAX_LISTED },
  });
  const hidden = (data?.total_entries ?? 0) - MAX_LISTED;
  return (
    <div className="started-by">
      {data?.asset_events.map((update) => (
        <div key={update.id}>
          <Link href={`/assets?${new URLSearchParams({ search: update.uri })}`}>{update.uri}</Link>{" "}
          by <UpdateSource update={update} />
          <small>
            <UpdateInterval update={update} />
          </small>
        </div>
      ))}
      {hidden > 0 && <small>and {formatCount(hidden)} more</small>}
    </div>
  );
}
