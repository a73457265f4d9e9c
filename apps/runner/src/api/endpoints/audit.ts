import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import { listChanges } from "../../store/queries/audit.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, paging, showList, time } from "../fields.ts";

const change = z.object({
  event_log_id: z.number(),
  when: time,
  owner: z.string(),
  via: z.enum(["ui", "rest_api", "cli"]),
  event: z.string(),
  target: z.string(),
  extra: z.string(),
});

export const auditEndpoints = [
  endpoint(
    "GET /api/v2/eventLogs",
    {
      summary: "The audit log, newest first",
      role: "admin",
      query: z.object({ ...paging, search: id.default("") }),
      reply: listOf("event_logs", change),
    },
    async ({ store, runner, query }) => {
      const { mask } = (await runner.vault.secrets()).masker;
      return showList("event_logs", await listChanges(store.db, query.search, query), (row) => ({
        event_log_id: row.id,
        when: isoTime(row.created_at),
        owner: row.actor,
        via: row.via,
        event: row.action,
        target: row.target,
        extra: mask(row.detail),
      }));
    },
  ),
];
