import { detachedQueries } from "../attempt/detached.ts";
import type { AttemptQueries } from "../attempt/protocol.ts";
import { type Connection, connectionFromSettings } from "../connections/connection.ts";
import { invalidConnection } from "../connections/fields.ts";
import { parseConnection } from "../connections/uri.ts";
import { isRecord } from "../json.ts";

export interface TestSettings {
  variables?: Record<string, string>;
  /** Each id maps to a connection URI, or to the fields that the hook's schema takes. */
  connections?: Record<string, unknown>;
}

export function connectionsOf({ connections = {} }: TestSettings): Map<string, Connection> {
  return new Map(Object.entries(connections).map(([id, given]) => [id, toConnection(id, given)]));
}

/** Knows only what the test gave, so nothing is picked up from the environment. */
export function testQueries(settings: TestSettings): AttemptQueries {
  const variables = new Map(Object.entries(settings.variables ?? {}));
  const connections = connectionsOf(settings);
  return {
    ...detachedQueries,
    variable: async (name) => variables.get(name),
    connection: async (connId) => connections.get(connId),
  };
}

function toConnection(id: string, given: unknown): Connection {
  const source = `The connection "${id}"`;
  if (typeof given === "string") return parseConnection(given, source);
  if (isRecord(given)) return connectionFromSettings(given);
  throw invalidConnection(source, "is neither a URI nor an object", "Give one of these.");
}
