import {
  conflict,
  isExactJson,
  isSecretName,
  MASK,
  type VariableEntry,
  variableKeysInEnvironment,
} from "@millrace/core/engine";
import { z } from "zod";
import {
  redactVariable,
  removeVariable,
  requireStoredVariable,
  saveVariable,
} from "../../actions/variables.ts";
import type { Vault } from "../../secrets/vault.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { listVariables } from "../../store/queries/secrets.ts";
import type { Row } from "../../store/schema/tables.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  id,
  listOf,
  maybeText,
  note,
  paging,
  showList,
  updateMaskQuery,
} from "../fields.ts";
import { keepSecrets } from "../kept-secrets.ts";
import { InvalidRequest, refuseRenaming } from "../problems.ts";

const given = z.strictObject({
  key: id,
  value: z
    .unknown()
    .refine((value) => value !== undefined)
    .describe("Text is stored as it is, and anything else as JSON"),
  description: note.optional(),
});

const variableShape = z.object({
  key: z.string(),
  value: z.string(),
  description: maybeText,
  is_encrypted: z.boolean(),
});

function asText(value: unknown): string {
  if (typeof value === "string") return value;
  if (isExactJson(value)) return JSON.stringify(value);
  const msg = "It is nested too deeply or holds a number too large to be exact; send it as text";
  throw new InvalidRequest([{ type: "inexact", loc: ["body", "value"], msg }]);
}

function opened(vault: Vault, row: Row<"variable">): VariableEntry {
  return { key: row.key, value: vault.openVariable(row), description: row.description };
}

async function show(vault: Vault, { key, value, description }: VariableEntry) {
  const { mask } = (await vault.secrets()).masker;
  return {
    key,
    value: isSecretName(key) ? MASK : mask(redactVariable(key, value)),
    description: description && mask(description),
    is_encrypted: true,
  };
}

export const variableEndpoints = [
  endpoint(
    "GET /api/v2/variables",
    {
      summary: "List the stored variables, with their secrets masked",
      role: "operator",
      query: z.object({ ...paging, variable_key_pattern: id.default("") }),
      reply: listOf("variables", variableShape).extend({ from_environment: z.array(z.string()) }),
    },
    async ({ runner: { vault, project }, store, query }) => {
      const part = query.variable_key_pattern.toLowerCase();
      const found = (await listVariables(store.db)).filter(({ key }) =>
        key.toLowerCase().includes(part),
      );
      const list = await showList("variables", pageOf(found, query), (row) =>
        show(vault, opened(vault, row)),
      );
      return { ...list, from_environment: variableKeysInEnvironment(project.env) };
    },
  ),

  endpoint(
    "POST /api/v2/variables",
    { summary: "Add a variable", role: "operator", body: given, reply: variableShape, status: 201 },
    async ({ runner: { vault }, body: { key, value, description = null }, audited }) => {
      const entry = { key, value: asText(value), description };
      await audited({ action: "variables set", target: key }).write(async (tx) => {
        if (!(await saveVariable(tx, vault, entry, { overwrite: false })))
          throw conflict(
            "variable/exists",
            `The variable "${key}" is set already.`,
            "Edit it, or choose another key.",
          );
      });
      return show(vault, entry);
    },
  ),

  endpoint(
    "GET /api/v2/variables/{key}",
    { summary: "Get a variable, with its secrets masked", role: "operator", reply: variableShape },
    async ({ runner: { vault }, store, params }) =>
      show(vault, opened(vault, await requireStoredVariable(store.db, params.key))),
  ),

  endpoint(
    "PATCH /api/v2/variables/{key}",
    {
      summary: "Change a variable; what is left out or sent back masked is kept",
      role: "operator",
      query: updateMaskQuery,
      body: given.partial(),
      reply: variableShape,
    },
    async ({ runner: { vault }, store, params: { key }, query, body, audited }) => {
      refuseRenaming("key", body.key, key);
      const shown = await show(vault, opened(vault, await requireStoredVariable(store.db, key)));
      const { value = shown.value, description = shown.description } = applyUpdateMask(body, query);
      const edited = await audited({ action: "variables set", target: key }).write(async (tx) => {
        const stored = opened(vault, await requireStoredVariable(tx.db, key));
        const entry = {
          key,
          value: keepSecrets("value", asText(value), shown.value, stored.value),
          description: keepSecrets(
            "description",
            description,
            shown.description,
            stored.description,
          ),
        };
        await saveVariable(tx, vault, entry, { overwrite: true });
        return entry;
      });
      return show(vault, edited);
    },
  ),

  endpoint(
    "DELETE /api/v2/variables/{key}",
    { summary: "Delete a variable", role: "operator" },
    ({ params: { key }, audited }) =>
      audited({ action: "variables delete", target: key }).write((tx) => removeVariable(tx, key)),
  ),
];
