import { type ParsedUrlQuery, parse } from "node:querystring";
import { refusal } from "@millrace/core";
import { z } from "zod";
import { basicAuth, checkedHeaders, type HeaderValues } from "./headers.ts";
import { addressFields, flag, transportFields } from "./settings.ts";
import { baseUrl, takeUserInfo } from "./urls.ts";

const unsupported = (remedy: string) => z.never(`not supported; ${remedy}`);

const fields = {
  host: z.string().optional().meta({
    title: "Host or base URL",
    description: "Such as https://api.example.com/v1. Credentials go to this origin only.",
  }),
  ...addressFields,
  login: z.string().optional().meta({ title: "Login", description: "For basic authentication." }),
  password: z.string().optional().meta({
    title: "Password or token",
    description: "With a login: basic authentication. Alone: a bearer token.",
    writeOnly: true,
  }),
  auth_header: z.string().optional().meta({
    title: "Token header",
    description: "Sends the password in this header instead, such as X-Api-Key.",
  }),
  auth_query: z.string().optional().meta({
    title: "Token parameter",
    description: "Sends the password in this query parameter instead, such as api_key.",
  }),
  allow_redirects: flag
    .optional()
    .meta({ title: "Follow redirects", description: "Default true." }),
  ...transportFields,
};

/** Airflow reads these extras as settings. Here they must not be sent as headers. */
const airflowOnly = z.looseObject({
  proxy: unsupported("set HTTPS_PROXY in the environment").optional(),
  proxies: unsupported("set HTTPS_PROXY in the environment").optional(),
  cert: unsupported("client certificates cannot be sent").optional(),
});
const IGNORED_EXTRAS = new Set(["stream", "check_response"]);

/** As in Airflow, every extra that is not a setting is a header. */
export const httpConnection = z.looseObject(fields).superRefine((given, check) => {
  for (const { path, message } of airflowOnly.safeParse(given).error?.issues ?? []) {
    check.addIssue({ code: "custom", path, message });
  }
});
type HttpConnection = z.output<typeof httpConnection>;

/** What is added to the requests for one origin, and to no others. */
interface Credentials {
  readonly headers: HeaderValues;
  readonly query: Readonly<ParsedUrlQuery>;
}

export interface Service extends Credentials {
  readonly base: URL | undefined;
  readonly secrets: readonly string[];
}

export function serviceOf(connection: HttpConnection): Service {
  const address = connection.host === undefined ? undefined : baseUrl(connection.host, connection);
  const { url: base, user } = address ? takeUserInfo(address) : {};
  const login = connection.login ?? user?.login;
  const password = connection.password ?? user?.password;
  const auth = authentication({ ...connection, login, password });
  const extras = Object.entries(connection).filter(
    ([name]) => !Object.hasOwn(fields, name) && !IGNORED_EXTRAS.has(name),
  );
  const headers = {
    ...checkedHeaders(auth.headers),
    ...checkedHeaders(Object.fromEntries(extras)),
  };
  const query = { ...parse(base?.search.slice(1) ?? ""), ...auth.query };
  if (base) base.search = "";
  else if (Object.keys({ ...headers, ...query }).length > 0) {
    throw refusal(
      "http/credentials-without-host",
      "The connection has credentials or headers, but no host to send them to.",
      "Set its host to the service's base URL, such as https://api.example.com.",
    );
  }
  return { base, headers, query, secrets: password ? [password] : [] };
}

function authentication(connection: HttpConnection): Credentials {
  const { login, password, auth_header, auth_query } = connection;
  if (auth_header !== undefined || auth_query !== undefined) {
    if (password === undefined) {
      throw refusal(
        "http/token-missing",
        `The connection sets ${auth_header ? "auth_header" : "auth_query"}, but has no token.`,
        "Put the token in the connection's password.",
      );
    }
    return {
      headers: auth_header === undefined ? {} : { [auth_header]: password },
      query: auth_query === undefined ? {} : { [auth_query]: password.trim() },
    };
  }
  if (login !== undefined) {
    return { headers: { authorization: basicAuth(login, password ?? "") }, query: {} };
  }
  const token = password?.trim().replace(/^Bearer /i, "");
  return { headers: token ? { authorization: `Bearer ${token}` } : {}, query: {} };
}
