import { z } from "zod";
import { runnerVersion } from "../project/installation.ts";
import { endpoint, type Endpoint, partsOf } from "./endpoint.ts";
import { endpoints } from "./endpoints.ts";

const problem = z.object({
  detail: z.union([
    z.string(),
    z.array(
      z.object({
        type: z.string(),
        loc: z.array(z.union([z.string(), z.number()])),
        msg: z.string(),
        input: z.null(),
      }),
    ),
  ]),
  code: z.string().optional(),
  message: z.string().optional(),
  remedy: z.string().optional(),
});

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function asJson(schema: object): object {
  return { "application/json": { schema } };
}

function operationOf({ route, contract }: Endpoint): object {
  const { summary, role, query, body, reply, status = 200 } = contract;
  const { properties = {}, required = [] } = query ? schemaOf(query, "input") : {};
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  const content =
    typeof reply === "string" ? { [reply]: {} } : reply && asJson(schemaOf(reply, "output"));
  return {
    operationId: route.toLowerCase().replace("/api/v2", "").replace(/\W+/g, "_").replace(/_$/, ""),
    summary,
    "x-role": role,
    security: role === "anyone" ? [] : [{ token: [] }],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: asJson(schemaOf(body, "input")) },
    responses: {
      [reply ? status : 204]: { description: "Done", content },
      default: {
        description: "Refused",
        content: asJson({ $ref: "#/components/schemas/Problem" }),
      },
    },
  };
}

export const openApiEndpoint: Endpoint = endpoint(
  "GET /openapi.json",
  { summary: "This description", role: "viewer", reply: "application/json" },
  async ({ http }) => {
    const paths: Record<string, Record<string, object>> = {};
    for (const each of [...endpoints, openApiEndpoint]) {
      const { method, path } = partsOf(each.route);
      (paths[path] ??= {})[method.toLowerCase()] = operationOf(each);
    }
    const document: object = {
      openapi: "3.1.0",
      info: { title: "Millrace", version: runnerVersion() },
      paths,
      components: {
        schemas: { Problem: schemaOf(problem, "output") },
        securitySchemes: { token: { type: "http", scheme: "bearer" } },
      },
    };
    return http.json(document);
  },
);
