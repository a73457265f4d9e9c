import type { Connection } from "./connection.ts";
import { connectionFromFields, invalidConnection, parseConnectionJson } from "./fields.ts";

// The URL class will not do: these URIs may lack a host, or have a second scheme before it.
const URI = /^([a-z][\w+.-]*):\/\/([a-z][\w+.-]*:\/\/)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/is;
const ADDRESS = /^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$/s;
const ALL_EXTRAS = "__extra__";
const ENCODE_IT =
  "Percent-encode special characters (%2F for /, %3F for ?, %23 for #, %40 for @, %25 for %), or give the connection as JSON.";

/** Reads a URI or a JSON object. `source` names the connection in errors. */
export function parseConnection(text: string, source = "The connection"): Connection {
  const parse = text.trimStart().startsWith("{") ? parseConnectionJson : parseConnectionUri;
  return parse(text, source);
}

/** Refuses a URI of which Airflow would drop a part, since that part may be `sslmode`. */
export function parseConnectionUri(uri: string, source = "The connection"): Connection {
  const { connection, dropsValues } = readAirflowUri(uri, source);
  if (!dropsValues) return connection;
  throw invalidConnection(
    source,
    `has other query values beside ${ALL_EXTRAS}`,
    `Move them into the JSON of ${ALL_EXTRAS}, or remove them. Airflow ignores them.`,
  );
}

/** What Airflow makes of a URI, in which `__extra__` takes the place of the whole query. */
export function readAirflowUri(
  uri: string,
  source = "The connection",
): { connection: Connection; dropsValues: boolean } {
  const [, scheme, protocol = "", authority = "", path = "", query = ""] =
    URI.exec(uri.trim()) ?? [];
  if (scheme === undefined || `${authority}/${path}`.includes("://")) {
    throw invalidConnection(
      source,
      "is not a connection URI",
      "Write type://login:password@host:port/schema?name=value. A host's own scheme goes before the login.",
    );
  }
  const pairs = query
    .split("&")
    .filter(Boolean)
    .map((pair) => splitAt(pair.replaceAll("+", " "), "="));
  // Such an @ may end a password, which would be stored and shown as the schema or an extra.
  if (uri.includes("#") || (authority.includes(":") && `${path}${query}`.includes("@"))) {
    throw invalidConnection(source, "has a / ? # or @ that can be read in two ways", ENCODE_IT);
  }

  const decode = (text: string) => percentDecode(text, source);
  const lastAt = authority.lastIndexOf("@");
  const [login, password] = splitAt(authority.slice(0, Math.max(lastAt, 0)), ":");
  const [, ipv6, hostname = "", port] = ADDRESS.exec(authority.slice(lastAt + 1)) ?? [];
  const host = decode(ipv6 ?? hostname);
  const extras = Object.fromEntries(pairs.map(([name, value]) => [decode(name), decode(value)]));
  const fields = {
    conn_type: scheme.toLowerCase(),
    host: protocol + (host.includes("/") ? host : host.toLowerCase()),
    port,
    login: decode(login),
    password: decode(password),
    schema: decode(path),
    extra: extras[ALL_EXTRAS] ?? extras,
  };
  return {
    connection: connectionFromFields(fields, source),
    dropsValues: ALL_EXTRAS in extras && pairs.length > 1,
  };
}

/** The URI holds the password in clear. It has no place for the description. */
export function formatConnectionUri(connection: Connection): string {
  const { connType, host, port, login, password, schema, extra } = connection;
  const encode = (text: string | null) => encodeURIComponent(text ?? "");
  const user = password === null ? encode(login) : `${encode(login)}:${encode(password)}`;
  return [
    `${connType.replaceAll("_", "-")}://`,
    user && `${user}@`,
    host && /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : encode(host),
    port === null ? "" : `:${port}`,
    schema === null ? "" : `/${encode(schema)}`,
    extra === null ? "" : `?${formatQuery(extra)}`,
  ].join("");
}

function formatQuery(extra: NonNullable<Connection["extra"]>): string {
  const isPlain = Object.entries(extra).every(
    ([name, value]) => typeof value === "string" && name !== ALL_EXTRAS,
  );
  const pairs = isPlain ? extra : { [ALL_EXTRAS]: JSON.stringify(extra) };
  return new URLSearchParams(pairs as Record<string, string>).toString();
}

function splitAt(text: string, separator: string): [before: string, after: string] {
  const index = text.indexOf(separator);
  return index < 0 ? [text, ""] : [text.slice(0, index), text.slice(index + 1)];
}

/** A % without two hex digits after it stands for itself, as in Airflow. */
function percentDecode(text: string, source: string): string {
  try {
    return text.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent);
  } catch {
    throw invalidConnection(source, "has a % sequence that is not UTF-8 text", ENCODE_IT);
  }
}
