import { ArrowRight, Boxes } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useApi } from "../api/queries.ts";
import { pathOf, useSearchValues } from "../ui/address.ts";
import { SearchBox } from "../ui/controls.tsx";
import { Empty, Loaded } from "../ui/feedback.tsx";
import { Page } from "../ui/layout.tsx";
import { Pager, usePaging } from "../ui/paging.tsx";
import { Ago } from "../ui/time.tsx";
import { LatestUpdates, PostUpdateButton, UpdateSource } from "./asset-updates.tsx";

export function AssetsPage(): ReactNode {
  const { search } = useSearchValues();
  const paging = usePaging();
  const query = useApi(
    "GET /api/v2/assets",
    { query: { ...paging, uri_pattern: search } },
    { keepsLast: true },
  );
  return (
    <Page
      title="Assets"
      about="The data that links one DAG to the next."
      actions={<SearchBox label="Search assets" />}
    >
      <Loaded query={query}>
        {({ assets, total_entries }) => (
          <>
            {assets.length === 0 && (
              <div className="card">
                <Empty icon={Boxes} title={search ? "No asset matches" : "No assets yet"}>
                  Give a task <code>outlets: [asset("…")]</code>, and another DAG that asset as its{" "}
                  <code>schedule</code>.
                </Empty>
              </div>
            )}
            {assets.map(({ uri, producing_dags, scheduled_dags, last_update }) => (
              <div key={uri} className="card asset">
                <DagLinks label="Updated by" dags={producing_dags} />
                <ArrowRight />
                <div className="asset-name">
                  <h2>{uri}</h2>
                  <PostUpdateButton uri={uri} />
                  <small>
                    {last_update ? (
                      <>
                        Updated <Ago at={last_update.timestamp} /> by{" "}
                        <UpdateSource update={last_update} />
                      </>
                    ) : (
                      "Never updated"
                    )}
                  </small>
                </div>
                <ArrowRight />
                <DagLinks label="Starts" dags={scheduled_dags} />
              </div>
            ))}
            <Pager {...paging} total={total_entries} />
            {(!search || assets.length === 1) && (
              <LatestUpdates uri={search ? assets[0]?.uri : undefined} />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function DagLinks({ label, dags }: { label: string; dags: readonly string[] }): ReactNode {
  return (
    <div className="asset-dags">
      <small>{label}</small>
      {dags.length === 0 && <span className="muted">No DAG</span>}
      {dags.map((dag) => (
        <Link key={dag} className="name" href={pathOf({ dag })}>
          {dag}
        </Link>
      ))}
    </div>
  );
}
