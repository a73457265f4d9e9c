import { type MillraceError, refusal } from "../errors.ts";
import { INEXACT_JSON, isExactJson, isRecord, parseJson } from "../json.ts";
import { didYouMean } from "../suggest.ts";
import type { Connection } from "./connection.ts";

/** A connection as Airflow's JSON and export files spell it. `extra` is JSON text. */
export interface ConnectionFields {
  readonly conn_type: string;
  readonly description: string | null;
  readonly login: string | null;
  readonly password: string | null;
  readonly host: string | null;
  readonly port: number | null;
  readonly schema: string | null;
  readonly extra: string | null;
}

const FIELDS = ["conn_type", "description", "login", "password", "host", "port", "schema", "extra"];

/** No error quotes a value or keeps a parser's cause: either could hold a password. */
export function invalidConnection(source: string, problem: string, remedy: string): MillraceError {
  return refusal("connection/invalid", `${source} ${problem}.`, remedy);
}

/** Reads an object with Airflow's field names. `source` names the connection in errors. */
export function connectionFromFields(fields: unknown, source = "The connection"): Connection {
  if (!isRecord(fields)) {
    throw invalidConnection(source, "is not an object", `Give the fields ${FIELDS.join(", ")}.`);
  }
  const unknown = Object.keys(fields).find((name) => !FIELDS.includes(name));
  if (unknown !== undefined) {
    throw invalidConnection(
      source,
      /^[\w-]{1,40}$/.test(unknown) ? `has the unknown field "${unknown}"` : "has an unknown field",
      `The fields are ${FIELDS.join(", ")}; anything else goes in extra.${didYouMean(unknown, FIELDS)}`,
    );
  }
  const text = (name: string): string | null => {
    const value = fields[name] ?? "";
    if (typeof value === "string") return value || null;
    throw invalidConnection(source, `has a ${name} that is not text`, "Put it in quotes.");
  };
  const connType = text("conn_type");
  if (connType === null || !/^[a-z][\w+.-]*$/i.test(connType)) {
    throw invalidConnection(
      source,
      "has no valid conn_type",
      'Give one such as "postgres", "aws" or "http".',
    );
  }
  return {
    connType: connType === "postgresql" ? "postgres" : connType.replaceAll("-", "_"),
    host: text("host"),
    port: readPort(fields.port, source),
    login: text("login"),
    password: text("password"),
    schema: text("schema"),
    extra: readExtra(fields.extra, source),
    description: text("description"),
  };
}

export function connectionToFields(connection: Connection): ConnectionFields {
  const { connType, description, login, password, host, port, schema } = connection;
  const extra = connection.extra && JSON.stringify(connection.extra);
  return { conn_type: connType, description, login, password, host, port, schema, extra };
}

export function parseConnectionJson(text: string, source = "The connection"): Connection {
  const fields = parseJson(text);
  if (fields !== undefined) return connectionFromFields(fields, source);
  throw invalidConnection(
    source,
    "is not valid JSON",
    'Write an object such as {"conn_type": "postgres", "host": "localhost"}, with double quotes.',
  );
}

function readPort(port: unknown, source: string): number | null {
  if (port == null || port === "") return null;
  const digits = typeof port === "string" || typeof port === "number" ? String(port).trim() : "";
  if (/^\d+$/.test(digits) && Number(digits) <= 65_535) return Number(digits);
  throw invalidConnection(
    source,
    "has a port that is not a number from 0 to 65535",
    "Correct the port. In a URI, percent-encode any / ? or # in the password.",
  );
}

function readExtra(given: unknown, source: string): Connection["extra"] {
  if (given == null || given === "") return null;
  const extra = typeof given === "string" ? parseJson(given) : given;
  if (!isRecord(extra)) {
    throw invalidConnection(
      source,
      "has extras that are not a JSON object",
      'Write them such as {"sslmode": "require"}, with double quotes.',
    );
  }
  if (!isExactJson(extra)) {
    throw invalidConnection(source, `has extras that hold ${INEXACT_JSON}`, "Put it in quotes.");
  }
  return Object.keys(extra).length > 0 ? extra : null;
}
