import { didYouMean } from "@millrace/core";
import {
  conflict,
  type Connection,
  type Json,
  MASK,
  missingConnection,
  notFound,
  redactConnection,
  secretsOfConnection,
} from "@millrace/core/engine";
import type { ConnectionType } from "../child/providers.ts";
import { checkSizes } from "../secrets/sizes.ts";
import type { Vault } from "../secrets/vault.ts";
import {
  deleteConnection,
  findConnection,
  listConnections,
  putConnection,
} from "../store/queries/secrets.ts";
import type { Db, Row } from "../store/schema/tables.ts";
import type { Tx } from "../store/store.ts";
import { checkName } from "./names.ts";

/** False, with nothing changed, when the id is taken and may not be overwritten. */
export async function saveConnection(
  tx: Tx,
  vault: Vault,
  connId: string,
  connection: Connection,
  { overwrite }: { overwrite: boolean },
): Promise<boolean> {
  checkName("A connection's id", connId);
  checkSizes(`Connection "${connId}"`, JSON.stringify(connection), () =>
    secretsOfConnection(connection),
  );
  const sealed = await vault.seal(tx.db, "connection", connId, connection);
  if (!overwrite && (await findConnection(tx.db, connId))) return false;
  await putConnection(tx.db, { conn_id: connId, conn_type: connection.connType, sealed });
  tx.announce("secrets");
  return true;
}

export function connectionExists(connId: string): Error {
  return conflict(
    "connection/exists",
    `The connection "${connId}" exists already.`,
    `Choose another id, or first run: millrace connections delete ${connId}`,
  );
}

export async function requireStoredConnection(db: Db, connId: string): Promise<Row<"connection">> {
  const row = await findConnection(db, connId);
  if (row) return row;
  const { code, message, remedy } = missingConnection(connId);
  throw notFound(
    code,
    message +
      didYouMean(
        connId,
        (await listConnections(db)).map((each) => each.conn_id),
      ),
    remedy,
  );
}

/** Needs no key, which is the way out when the key is lost. */
export async function removeConnection(tx: Tx, connId: string): Promise<void> {
  await requireStoredConnection(tx.db, connId);
  await deleteConnection(tx.db, connId);
  tx.announce("secrets");
}

/** Also hides what the type's provider marks as write-only, and the secrets of others in its free text. */
export async function maskConnection(
  vault: Vault,
  connectionTypes: () => Promise<ConnectionType[]>,
  connection: Connection,
): Promise<Connection> {
  const { masker } = await vault.secrets();
  const { extra, description, ...fields } = redactConnection(connection);
  const writeOnly = (extra ? await connectionTypes() : [])
    .filter(({ name, aliases }) => [name, ...aliases].includes(connection.connType))
    .flatMap(({ schema }) => Object.entries(schema?.properties ?? {}))
    .flatMap(([name, field]) => ((field as { writeOnly?: boolean }).writeOnly ? name : []));
  const extras = Object.entries(extra ?? {}).map(([name, value]) => [
    name,
    value != null && writeOnly.includes(name) ? MASK : masker.maskJson(value as Json),
  ]);
  return {
    ...fields,
    description: description && masker.mask(description),
    extra: extra && Object.fromEntries(extras),
  };
}
