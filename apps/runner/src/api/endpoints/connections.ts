import {
  type Connection,
  connectionFromFields,
  connectionIdsInEnvironment,
  connectionToFields,
  toErrorRecord,
} from "@millrace/core/engine";
import { z } from "zod";
import {
  connectionExists,
  removeConnection,
  requireStoredConnection,
  saveConnection,
} from "../../actions/connections.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { findConnection, listConnections } from "../../store/queries/secrets.ts";
import { testConnection } from "../../views/providers.ts";
import { endpoint } from "../endpoint.ts";
import {
  applyUpdateMask,
  id,
  listOf,
  maybeNumber,
  maybeText,
  paging,
  showList,
  updateMaskQuery,
} from "../fields.ts";
import { refuseRenaming } from "../problems.ts";
import { editedConnection, shownConnection } from "../shown-connections.ts";
import type { Site } from "../site.ts";

const optionalText = z.string().nullish();
const given = z.strictObject({
  connection_id: id,
  conn_type: id,
  description: optionalText,
  host: optionalText,
  port: z.union([z.int(), z.string()]).nullish(),
  schema: optionalText,
  login: optionalText,
  password: optionalText,
  extra: optionalText.describe("A JSON object, as text"),
});

const connectionShape = z.object({
  connection_id: z.string(),
  conn_type: z.string(),
  description: maybeText,
  host: maybeText,
  port: maybeNumber,
  schema: maybeText,
  login: maybeText,
  password: maybeText,
  extra: maybeText,
});

async function show(site: Site, connection_id: string, connection: Connection) {
  return { connection_id, ...connectionToFields(await shownConnection(site, connection)) };
}

export const connectionEndpoints = [
  endpoint(
    "GET /api/v2/connections",
    {
      summary: "List the stored connections, with their secrets masked",
      role: "operator",
      query: z.object({ ...paging, connection_id_pattern: id.default("") }),
      reply: listOf("connections", connectionShape).extend({
        from_environment: z.array(z.string()),
      }),
    },
    async ({ site, runner: { vault, project }, store, query }) => {
      const part = query.connection_id_pattern.toLowerCase();
      const found = (await listConnections(store.db)).filter((row) =>
        row.conn_id.toLowerCase().includes(part),
      );
      const list = await showList("connections", pageOf(found, query), (row) =>
        show(site, row.conn_id, vault.openConnection(row)),
      );
      return { ...list, from_environment: connectionIdsInEnvironment(project.env) };
    },
  ),

  endpoint(
    "POST /api/v2/connections",
    {
      summary: "Add a connection",
      role: "admin",
      body: given,
      reply: connectionShape,
      status: 201,
    },
    async ({ site, runner, body: { connection_id, ...fields }, audited }) => {
      const connection = connectionFromFields(fields);
      await audited({ action: "connections add", target: connection_id }).write(async (tx) => {
        if (
          !(await saveConnection(tx, runner.vault, connection_id, connection, {
            overwrite: false,
          }))
        )
          throw connectionExists(connection_id);
      });
      return show(site, connection_id, connection);
    },
  ),

  endpoint(
    "POST /api/v2/connections/test",
    {
      summary:
        "Try a connection without saving it; a stored one fills in what is masked or left out",
      role: "admin",
      body: given.partial({ connection_id: true }),
      reply: z.object({ status: z.boolean(), message: z.string() }),
    },
    async ({ site, runner, store, body: { connection_id = "", ...fields }, audited }) => {
      const row = await findConnection(store.db, connection_id);
      const stored = row && runner.vault.openConnection(row);
      const connection = stored
        ? editedConnection(stored, await shownConnection(site, stored), fields)
        : connectionFromFields(fields);
      // Nothing changes, but a stored password goes to whatever host was typed.
      if (stored)
        await audited({ action: "connections test", target: connection_id }).write(async () => {});
      return testConnection(runner, connection).then(
        () => ({ status: true, message: "The connection works." }),
        (error: unknown) => {
          const { code, message, remedy } = toErrorRecord(error);
          return {
            status: false,
            message: code === "task/threw" ? message : `${message} ${remedy}`,
          };
        },
      );
    },
  ),

  endpoint(
    "GET /api/v2/connections/{connection_id}",
    {
      summary: "Get a connection, with its secrets masked",
      role: "operator",
      reply: connectionShape,
    },
    async ({ site, runner, store, params: { connection_id } }) =>
      show(
        site,
        connection_id,
        runner.vault.openConnection(await requireStoredConnection(store.db, connection_id)),
      ),
  ),

  endpoint(
    "PATCH /api/v2/connections/{connection_id}",
    {
      summary: "Change a connection; what is left out or sent back masked is kept",
      role: "admin",
      query: updateMaskQuery,
      body: given.partial(),
      reply: connectionShape,
    },
    async ({ site, runner: { vault }, store, params: { connection_id }, query, body, audited }) => {
      const { connection_id: named, ...fields } = body;
      refuseRenaming("connection_id", named, connection_id);
      const before = vault.openConnection(await requireStoredConnection(store.db, connection_id));
      const shown = await shownConnection(site, before);
      const edited = await audited({ action: "connections edit", target: connection_id }).write(
        async (tx) => {
          const stored = vault.openConnection(await requireStoredConnection(tx.db, connection_id));
          const connection = editedConnection(stored, shown, applyUpdateMask(fields, query));
          await saveConnection(tx, vault, connection_id, connection, { overwrite: true });
          return connection;
        },
      );
      return show(site, connection_id, edited);
    },
  ),

  endpoint(
    "DELETE /api/v2/connections/{connection_id}",
    { summary: "Delete a connection", role: "admin" },
    ({ params: { connection_id }, audited }) =>
      audited({ action: "connections delete", target: connection_id }).write((tx) =>
        removeConnection(tx, connection_id),
      ),
  ),

  endpoint(
    "GET /api/ui/connection-types",
    {
      summary:
        "The installed providers' connection types, each with the JSON Schema of its settings",
      role: "operator",
      reply: z.array(
        z.object({
          name: z.string(),
          aliases: z.array(z.string()),
          schema: z.record(z.string(), z.unknown()).nullable(),
          canTest: z.boolean(),
        }),
      ),
    },
    ({ site }) => site.connectionTypes(),
  ),
];
