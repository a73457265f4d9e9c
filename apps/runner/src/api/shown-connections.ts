import {
  type Connection,
  connectionFromFields,
  connectionToFields,
  type Json,
  redactConnection,
} from "@millrace/core/engine";
import { keepSecrets, MASK } from "./kept-secrets.ts";
import type { Site } from "./site.ts";

/** Also hides what the type's provider marks as write-only, and the secrets of others in its free text. */
export async function shownConnection(site: Site, connection: Connection): Promise<Connection> {
  const { masker } = await site.runtime.vault.secrets();
  const { extra, description, ...fields } = redactConnection(connection);
  const hidden = await writeOnlyExtras(site, connection);
  const extras = Object.entries(extra ?? {}).map(([name, value]) => [
    name,
    hidden.includes(name) ? MASK : masker.maskJson(value as Json),
  ]);
  return {
    ...fields,
    description: description && masker.mask(description),
    extra: extra && Object.fromEntries(extras),
  };
}

async function writeOnlyExtras(site: Site, { connType, extra }: Connection): Promise<string[]> {
  return (extra ? await site.connectionTypes() : [])
    .filter(({ name, aliases }) => name === connType || aliases.includes(connType))
    .flatMap(({ schema }) => Object.entries(schema?.properties ?? {}))
    .filter(
      ([name, field]) => extra?.[name] != null && (field as { writeOnly?: boolean }).writeOnly,
    )
    .map(([name]) => name);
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
