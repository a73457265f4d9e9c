import { z } from "zod";
import { viewDocs } from "../../views/docs.ts";
import { endpoint } from "../endpoint.ts";
import { id, maybeText } from "../fields.ts";
import { DAG } from "../targets.ts";

export const docEndpoints = [
  endpoint(
    `GET ${DAG}/docs`,
    {
      summary: "Get the Markdown of a DAG, and of its tasks that have any",
      role: "viewer",
      query: z.object({ task_id: id.optional() }),
      reply: z.object({
        dag_id: z.string(),
        doc_md: maybeText,
        tasks: z.array(z.object({ task_id: z.string(), doc_md: z.string() })),
      }),
    },
    ({ runner, params, query }) => viewDocs(runner, params.dag_id, query.task_id),
  ),
];
