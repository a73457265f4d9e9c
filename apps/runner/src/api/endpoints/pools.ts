import { refusal } from "@millrace/core";
import { z } from "zod";
import type { Runtime } from "../../runtime.ts";
import type { Vault } from "../../secrets/vault.ts";
import {
  type PoolUsage,
  readPoolUsage,
  removePool,
  requirePool,
  savePool,
} from "../../services/pools.ts";
import { pageOf } from "../../store/paging.ts";
import { listPools } from "../../store/pools.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  id,
  listOf,
  note,
  pagingQuery,
  showList,
  updateMaskQuery,
} from "../fields.ts";
import { keepSecrets } from "../kept-secrets.ts";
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

async function show(
  vault: Vault,
  { name, slots, description, occupied, queued, ready }: PoolUsage,
): Promise<z.output<typeof poolShape>> {
  return {
    name,
    slots,
    description: (await vault.secrets()).masker.mask(description),
    include_deferred: false,
    occupied_slots: occupied,
    running_slots: occupied - queued,
    queued_slots: queued,
    scheduled_slots: ready,
    open_slots: Math.max(0, slots - occupied),
    deferred_slots: 0,
  };
}

async function showNamed({ store, vault }: Runtime, name: string): ReturnType<typeof show> {
  await requirePool(store.db, name);
  return show(
    vault,
    (await readPoolUsage(store.db)).find((pool) => pool.name === name) as PoolUsage,
  );
}

export const poolEndpoints = [
  endpoint(
    "GET /api/v2/pools",
    {
      summary: "List the pools",
      role: "viewer",
      query: pagingQuery,
      reply: listOf("pools", poolShape),
    },
    async ({ runtime, store, query }) =>
      showList("pools", pageOf(await readPoolUsage(store.db), query), (pool) =>
        show(runtime.vault, pool),
      ),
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
    async ({ runtime, body: { name, slots, description }, audited }) => {
      await audited({ action: "pools set", target: name, detail: String(slots) }).write(
        async (tx) => {
          if ((await listPools(tx.db)).some((pool) => pool.name === name))
            throw refusal(
              "pool/exists",
              `The pool "${name}" exists already.`,
              "Edit it, or choose another name.",
            );
          await savePool(tx, { name, slots, description: description ?? "" });
        },
      );
      return showNamed(runtime, name);
    },
  ),

  endpoint(
    "GET /api/v2/pools/{name}",
    { summary: "Get a pool", role: "viewer", reply: poolShape },
    ({ runtime, params }) => showNamed(runtime, params.name),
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
    async ({ runtime, params: { name }, query, body, audited }) => {
      refuseRenaming("name", body.name, name);
      const shown = await showNamed(runtime, name);
      const { slots, description = shown.description } = applyUpdateMask(body, query);
      const change = { action: "pools set", target: name, detail: slots?.toString() };
      await audited(change).write(async (tx) => {
        const stored = await requirePool(tx.db, name);
        await savePool(tx, {
          name,
          slots: slots ?? stored.slots,
          description: keepSecrets(
            "description",
            description ?? "",
            shown.description,
            stored.description,
          ),
        });
      });
      return showNamed(runtime, name);
    },
  ),

  endpoint(
    "DELETE /api/v2/pools/{name}",
    { summary: "Delete a pool; tasks that name it then wait", role: "operator" },
    async ({ params: { name }, audited }) => {
      await audited({ action: "pools delete", target: name }).write((tx) => removePool(tx, name));
    },
  ),
];
