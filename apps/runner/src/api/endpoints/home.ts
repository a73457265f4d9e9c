import { z } from "zod";
import { concerns, viewHome } from "../../views/home.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, maybeText, maybeTime, paging, time } from "../fields.ts";
import { briefRunShape } from "../run-shapes.ts";

const summaryShape = z.object({
  count: z.number(),
  newest: z.array(z.object({ dag_id: z.string(), dag_run_id: maybeText, since: time })),
});

export const homeEndpoints = [
  endpoint(
    "GET /api/ui/home",
    {
      summary: "What is failing, late or running, and a page of DAGs with their recent runs",
      role: "viewer",
      query: z.object({
        ...paging,
        search: id.default(""),
        tag: id.optional(),
        show: z.enum(["all", "active", "paused", "removed", ...concerns]).default("all"),
      }),
      reply: listOf(
        "dags",
        z.object({
          dag_id: z.string(),
          description: maybeText,
          tags: z.array(z.string()),
          status: z.enum(["active", "broken", "missing"]),
          is_paused: z.boolean(),
          has_schedule: z.boolean(),
          schedule: z.string(),
          next_run: maybeTime,
          recent_runs: z.array(briefRunShape).describe("Oldest first"),
        }),
      ).extend({ tags: z.array(z.string()), summary: z.record(z.enum(concerns), summaryShape) }),
    },
    ({ runner, query }) => viewHome(runner, query),
  ),
];
