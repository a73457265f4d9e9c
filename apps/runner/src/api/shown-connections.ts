import { type Connection, connectionFromFields, connectionToFields } from "@millrace/core/engine";
import { maskConnection } from "../actions/connections.ts";
import { keepSecrets } from "./kept-secrets.ts";
import type { Site } from "./site.ts";

export function shownConnection(site: Site, connection: Connection): Promise<Connection> {
  return maskConnection(site.runner.vault, site.connectionTypes, connection);
}

/** A field that is left out or sent back masked keeps its value, as does an empty password. Null clears one. */
export function editedConnection(
  stored: Connection,
  shown: Connection,
  edits: Record<string, unknown>,
): Connection {
  const given = Object.entries(edits).filter(
    ([name, value]) => name !== "password" || value !== "",
  );
  const sent = connectionFromFields({ ...connectionToFields(shown), ...Object.fromEntries(given) });
  const kept = (Object.keys(sent) as (keyof Connection)[]).map((name) => [
    name,
    keepSecrets(name, sent[name], shown[name], stored[name]),
  ]);
  return Object.fromEntries(kept) as Connection;
}
