import { z } from "zod";
import { removePool, setPool } from "../../actions/pools.ts";
import { viewPool, viewPools } from "../../views/pools.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  asList,
  id,
  listOf,
  note,
  pagingQuery,
  updateMaskQuery,
} from "../fields.ts";
import { refuseRenaming } from "../problems.ts";

const given = z.strictObject({
  name: id,
  slots: z.int(),
  description: note.optional(),
  include_deferred: z.boolean().optional().describe("Has no effect, since no task is deferred"),
});

const poolShape = z.object({
  name: z.string(),
  slots: z.number(),
  description: z.string(),
  include_deferred: z.boolean(),
  occupied_slots: z.number(),
  running_slots: z.number(),
  queued_slots: z.number(),
  scheduled_slots: z.number(),
  open_slots: z.number(),
  deferred_slots: z.number(),
});

export const poolEndpoints = [
  endpoint(
    "GET /api/v2/pools",
    {
      summary: "List the pools",
      role: "viewer",
      query: pagingQuery,
      reply: listOf("pools", poolShape),
    },
    async ({ runner, query }) => asList("pools", await viewPools(runner, query)),
  ),

  endpoint(
    "POST /api/v2/pools",
    {
      summary: "Add a pool",
      role: "operator",
      body: given,
      reply: poolShape,
      status: 201,
    },
    ({ runner, caller, body }) => setPool(runner, caller, body.name, body, "add"),
  ),

  endpoint(
    "GET /api/v2/pools/{name}",
    { summary: "Get a pool", role: "viewer", reply: poolShape },
    ({ runner, params }) => viewPool(runner, params.name),
  ),

  endpoint(
    "PATCH /api/v2/pools/{name}",
    {
      summary: "Change a pool",
      role: "operator",
      query: updateMaskQuery,
      body: given.partial(),
      reply: poolShape,
    },
    ({ runner, caller, params: { name }, query, body }) => {
      refuseRenaming("name", body.name, name);
      return setPool(runner, caller, name, applyUpdateMask(body, query), "edit");
    },
  ),

  endpoint(
    "DELETE /api/v2/pools/{name}",
    { summary: "Delete a pool; tasks that name it then wait", role: "operator" },
    async ({ runner, caller, params }) => {
      await removePool(runner, caller, params.name);
    },
  ),
];
