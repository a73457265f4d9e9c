import { conflict } from "@millrace/core/engine";
import { z } from "zod";
import {
  type PoolUsage,
  readPoolUsage,
  removePool,
  requirePool,
  savePool,
} from "../../actions/pools.ts";
import type { Runner } from "../../runner.ts";
import type { Vault } from "../../secrets/vault.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { listPools } from "../../store/queries/pools.ts";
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

async function showNamed({ store, vault }: Runner, name: string): ReturnType<typeof show> {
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
    async ({ runner, store, query }) =>
      showList("pools", pageOf(await readPoolUsage(store.db), query), (pool) =>
        show(runner.vault, pool),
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
    async ({ runner, body: { name, slots, description }, audited }) => {
      await audited({ action: "pools set", target: name, detail: String(slots) }).write(
        async (tx) => {
          if ((await listPools(tx.db)).some((pool) => pool.name === name))
            throw conflict(
              "pool/exists",
              `The pool "${name}" exists already.`,
              "Edit it, or choose another name.",
            );
          await savePool(tx, { name, slots, description: description ?? "" });
        },
      );
      return showNamed(runner, name);
    },
  ),

  endpoint(
    "GET /api/v2/pools/{name}",
    { summary: "Get a pool", role: "viewer", reply: poolShape },
    ({ runner, params }) => showNamed(runner, params.name),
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
    async ({ runner, params: { name }, query, body, audited }) => {
      refuseRenaming("name", body.name, name);
      const shown = await showNamed(runner, name);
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
      return showNamed(runner, name);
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
