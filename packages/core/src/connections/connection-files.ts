import { refusal } from "../errors.ts";
import { isRecord } from "../json.ts";
import type { Connection } from "./connection.ts";
import { CONNECTION_PREFIXES, idInName } from "./environment.ts";
import {
  type ConnectionFields,
  connectionFromFields,
  connectionToFields,
  invalidConnection,
} from "./fields.ts";
import { formatConnectionUri, parseConnection } from "./uri.ts";

type Entries = Iterable<readonly [id: string, connection: Connection]>;

/** Reads a parsed JSON or YAML file that maps each id to a URI or to fields. */
export function connectionsFromExport(file: unknown): Map<string, Connection> {
  if (!isRecord(file)) {
    throw refusal(
      "connection/invalid-file",
      "The file does not map connection ids to connections.",
      'Give one written by "connections export", such as {"warehouse": {"conn_type": "postgres"}}.',
    );
  }
  return new Map(Object.entries(file).map(([id, entry]) => [id, readEntry(id, entry)]));
}

/** What to write as JSON or YAML. Passwords are in clear. */
export function connectionsToExport(connections: Entries): Record<string, ConnectionFields> {
  return Object.fromEntries([...connections].map(([id, each]) => [id, connectionToFields(each)]));
}

/** Reads lines of `id=URI`. A line may also be one that a shell would export. */
export function connectionsFromEnvFile(text: string): Map<string, Connection> {
  const connections = new Map<string, Connection>();
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (line === "" || line.startsWith("#")) continue;
    const [, name, value = ""] =
      /^(?:export\s+)?([\p{L}\p{N}\p{M}_.-]+)\s*=\s*(.*)$/su.exec(line) ?? [];
    if (name === undefined) {
      throw refusal(
        "connection/invalid-file",
        `Line ${index + 1} is not a connection.`,
        "Write each line as id=URI, or start it with # to leave it out.",
      );
    }
    const id = idInName(name, CONNECTION_PREFIXES) ?? name;
    const source = `Connection "${id}" on line ${index + 1}`;
    if (connections.has(id)) throw invalidConnection(source, "is given twice", "Remove one.");
    connections.set(id, parseConnection(value.replace(/^(["'])(.*)\1$/s, "$2"), source));
  }
  return connections;
}

/** Passwords are in clear, and descriptions are left out. */
export function connectionsToEnvFile(connections: Entries): string {
  return [...connections].map(([id, each]) => `${id}=${formatConnectionUri(each)}\n`).join("");
}

/** Airflow's import also takes `conn_id`, `uri` and `extra_dejson`, which its export never writes. */
function readEntry(id: string, entry: unknown): Connection {
  const source = `Connection "${id}"`;
  if (typeof entry === "string") return parseConnection(entry, source);
  if (!isRecord(entry)) return connectionFromFields(entry, source);

  const { conn_id: ownId = id, uri, extra_dejson: extra, ...fields } = entry;
  if (ownId !== id) throw invalidConnection(source, "has another conn_id inside", "Remove it.");
  if (extra != null && fields.extra != null) {
    throw invalidConnection(source, "has both extra and extra_dejson", "Keep one of them.");
  }
  if (extra != null) fields.extra = extra;
  if (uri == null) return connectionFromFields(fields, source);

  if (Object.entries(fields).some(([name, value]) => name !== "description" && value != null)) {
    throw invalidConnection(source, "has both a uri and separate fields", "Keep one or the other.");
  }
  const fromUri = connectionToFields(parseConnection(typeof uri === "string" ? uri : "", source));
  return connectionFromFields({ ...fromUri, description: fields.description }, source);
}
