import { unescape } from "node:querystring";
import { refusal } from "@millrace/core";

type QueryValue = string | number | bigint | boolean;
/** A list repeats its name. `undefined` leaves the parameter out. */
export type Query = Record<string, QueryValue | readonly QueryValue[] | undefined>;

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

/** An http or https URL. The text stays out of the error, since it may hold a credential. */
export function parseUrl(text: string, what: string, relativeTo?: URL): URL {
  const url = URL.canParse(text, relativeTo?.href) ? new URL(text, relativeTo) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw refusal(
      "http/invalid-url",
      `${what} is not a valid http or https URL.`,
      "Write it like https://api.example.com/items.",
    );
  }
  url.hash = "";
  return url;
}

/** Airflow keeps the scheme in `schema`, in the connection's type or in the host itself. */
export function baseUrl(
  host: string,
  { connType, port, schema }: { connType?: string; port?: number; schema?: string },
): URL {
  const schemaIsScheme = schema !== undefined && /^https?$/i.test(schema);
  const usual = connType === "http" && port !== 443 ? "http" : "https";
  const text = host.trim();
  const url = parseUrl(
    HAS_SCHEME.test(text) ? text : `${schemaIsScheme ? schema : usual}://${text}`,
    "The connection's host",
  );
  if (port) url.port = String(port);
  // The path of a connection URI, such as https://api.example.com/v1, is stored as its schema.
  if (schema !== undefined && !schemaIsScheme) url.pathname = joinPaths(url.pathname, schema);
  return url;
}

export function joinPaths(first: string, second: string): string {
  return `${first.replace(/\/$/, "")}/${second.replace(/^\//, "")}`;
}

/** A relative URL continues the base URL's path, with or without a leading slash. */
export function resolveUrl(text: string, base: URL | undefined): URL {
  if (typeof text !== "string") return parseUrl("", "The request's address");
  const given = text.trim();
  if (HAS_SCHEME.test(given)) return parseUrl(given, "The request's address");
  if (base === undefined) {
    throw refusal(
      "http/relative-url",
      `"${given.replace(/\?.*/s, "").replace(/^.*@/s, "")}" is not an absolute URL, and there is no connection with a host.`,
      "Start the URL with https://, or name a connection that has a host.",
    );
  }
  const whole = /^($|\?)/.test(given) ? base.href + given : joinPaths(base.href, given);
  return parseUrl(whole, "The request's address");
}

export function takeUserInfo(given: URL): { url: URL; user?: { login: string; password: string } } {
  const url = new URL(given);
  if (!url.username && !url.password) return { url };
  const user = { login: unescape(url.username), password: unescape(url.password) };
  url.username = "";
  url.password = "";
  return { url, user };
}

/** Sets the named parameters. The others keep their exact bytes, which a signed URL needs. */
export function withQuery(given: URL, changes: Query): URL {
  if (Object.keys(changes).length === 0) return given;
  const kept = pairsOf(given).filter(
    (pair) => !Object.hasOwn(changes, [...new URLSearchParams(pair).keys()][0] ?? ""),
  );
  const added = Object.entries(changes).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => encodePair(name, item)),
  );
  const url = new URL(given);
  url.search = [...kept, ...added].join("&");
  return url;
}

function encodePair(name: string, value: QueryValue): string {
  if (typeof value === "object" || Number.isNaN(value)) {
    throw refusal(
      "http/invalid-query",
      `The query parameter "${name}" is not text, a number or a boolean.`,
      "Turn it into the text that the service expects, such as date.toISOString().",
    );
  }
  // Only some servers read + as a space; all read %20.
  return new URLSearchParams([[name, String(value)]]).toString().replaceAll("+", "%20");
}

function pairsOf(url: URL): string[] {
  return url.search.slice(1).split("&").filter(Boolean);
}

/** For messages: the query's names, without its values or any credentials. */
export function describeUrl(url: URL): string {
  const names = pairsOf(url).map((pair) => pair.replace(/(^[^=]*=)?.*/s, "$1…"));
  return url.origin + url.pathname + (names.length > 0 ? `?${names.join("&")}` : "");
}
