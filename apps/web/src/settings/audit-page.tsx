import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../api/queries.ts";
import { useSearchValues } from "../ui/address.ts";
import { SearchBox } from "../ui/controls.tsx";
import { Empty } from "../ui/feedback.tsx";
import { Page } from "../ui/layout.tsx";
import { PagedTable, usePaging } from "../ui/paging.tsx";
import { Time } from "../ui/time.tsx";

const DOORS = {
  ui: "in the browser",
  rest_api: "by the API",
  cli: "by a command",
  task: "from a task",
};

export function AuditPage(): ReactNode {
  const paging = usePaging();
  const query = useApi(
    "GET /api/v2/eventLogs",
    { query: { ...paging, search: useSearchValues().search } },
    { keepsLast: true },
  );
  return (
    <Page
      title="Audit log"
      about="Who changed what. It holds names, and never values."
      actions={<SearchBox label="Search the audit log" />}
    >
      <PagedTable
        query={query}
        paging={paging}
        rowsOf={(list) => list.event_logs}
        keyOf={(entry) => entry.event_log_id}
        empty={<Empty icon={ScrollText} title="No entry matches" />}
        columns={{
          Action: (entry) => <span className="name">{entry.event}</span>,
          On: (entry) => (
            <>
              {entry.target} <span className="muted">{entry.extra}</span>
            </>
          ),
          Who: (entry) => (
            <>
              {entry.owner} <span className="muted">{DOORS[entry.via]}</span>
            </>
          ),
          When: (entry) => <Time at={entry.when} style="full" />,
        }}
      />
    </Page>
  );
}
