import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../api/queries.ts";
import { Empty } from "../ui/feedback.tsx";
import { inWords } from "../ui/format.ts";
import { Page } from "../ui/layout.tsx";
import { PagedTable, usePaging } from "../ui/paging.tsx";
import { Ago } from "../ui/time.tsx";

export function ProcessesPage(): ReactNode {
  const paging = usePaging();
  const query = useApi("GET /api/v2/processes", { query: paging }, { keepsLast: true });
  const version = useApi("GET /api/v2/version", {}, { isFixed: true }).data?.version;
  return (
    <Page
      title="Processes"
      about="The schedulers, workers and web servers that are alive."
      actions={version && <span className="tag">Millrace {version}</span>}
    >
      <PagedTable
        query={query}
        paging={paging}
        rowsOf={(list) => list.processes}
        keyOf={(row) => row.id}
        empty={
          <Empty icon={Server} title="No process is at work">
            Start one with <code>millrace standalone</code>.
          </Empty>
        }
        columns={{
          Role: (row) => <span className="name">{inWords(row.role)}</span>,
          Host: (row) => (
            <>
              {row.hostname}
              <small>{row.pid && `pid ${row.pid}`}</small>
            </>
          ),
          Tasks: ({ running, slots }) =>
            running + slots > 0 && (
              <div className="row">
                <progress value={running} max={slots || running} aria-label="Slots in use" />
                {running} of {slots}
              </div>
            ),
          Queues: ({ queues }) => queues.map((queue) => (queue === "*" ? "All" : queue)).join(", "),
          Started: (row) => <Ago at={row.start_date} />,
          Heartbeat: (row) => <Ago at={row.latest_heartbeat} />,
        }}
      />
    </Page>
  );
}
