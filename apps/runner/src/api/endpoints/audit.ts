import { z } from "zod";
import { viewAuditLog } from "../../views/audit.ts";
import { endpoint } from "../endpoint.ts";
import { asList, id, listOf, paging, time } from "../fields.ts";

const change = z.object({
  event_log_id: z.number(),
  when: time,
  owner: z.string(),
  via: z.enum(["ui", "rest_api", "cli", "task"]),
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
    async ({ runner, query }) =>
      asList("event_logs", await viewAuditLog(runner, query.search, query)),
  ),
];
