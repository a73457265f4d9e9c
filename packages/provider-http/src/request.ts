import { type Duration, refusal } from "@millrace/core";
import { basicAuth, checkedHeaders, type HeaderValues } from "./headers.ts";
import { stringifyJson } from "./json.ts";
import { type Query, takeUserInfo, withQuery } from "./urls.ts";

export interface RequestOptions {
  query?: Query;
  /** They go only to the origin of the URL that you gave. */
  headers?: Record<string, string>;
  /** The longest silence from the server. Default "60s". */
  timeout?: Duration;
  /** The longest that one try may take in all. Default "10m", and "6h" for a download. */
  deadline?: Duration;
  /** Further tries of a request that is safe to repeat. Default 3. */
  retries?: number;
  /** After decompression. Default 64 MiB, and 100 GiB for a download. */
  maxBytes?: number;
}

export interface SendOptions extends RequestOptions {
  /** Default "GET", or "POST" when there is a body. */
  method?: string;
  json?: unknown;
  form?: Record<string, string>;
  body?: string | Uint8Array;
  /** Says that sending it twice does no harm, so that it is retried like a GET. */
  idempotent?: boolean;
  /** Statuses to return instead of failing on, besides 2xx. */
  acceptStatus?: readonly number[];
}

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: HeaderValues;
  readonly body: Buffer | undefined;
}

const SAFE_METHODS = new Set(["GET", "HEAD", "OPTIONS"]);

export function isSafe(method: string): boolean {
  return SAFE_METHODS.has(method);
}

export function buildRequest(address: URL, options: SendOptions): HttpRequest {
  checkCount(options.retries, "retries", 0);
  checkCount(options.maxBytes, "maxBytes", 0);
  const content = contentOf(options);
  const method = (options.method ?? (content ? "POST" : "GET")).toUpperCase();
  if (!/^[A-Z-]+$/.test(method) || method === "CONNECT") {
    throw refusal(
      "http/invalid-method",
      `${JSON.stringify(method)} is not a method that can be sent.`,
      "Use one such as GET, POST, PUT, PATCH or DELETE.",
    );
  }
  const { url, user } = takeUserInfo(address);
  const headers = {
    ...(content && { "content-type": content.type }),
    ...(user && { authorization: basicAuth(user.login, user.password) }),
    ...checkedHeaders(options.headers ?? {}),
  };
  return { method, url: withQuery(url, options.query ?? {}), headers, body: content?.bytes };
}

export function checkCount(value: number | undefined, name: string, least: number): void {
  if (value === undefined || value >= least) return;
  throw refusal(
    "http/invalid-option",
    `${name} is ${value}.`,
    `Give a number of at least ${least}, or leave it out.`,
  );
}

function contentOf({ json, form, body }: SendOptions): { type: string; bytes: Buffer } | undefined {
  if ([json, form, body].filter((given) => given !== undefined).length > 1) {
    throw refusal(
      "http/invalid-body",
      "The request has more than one of json, form and body.",
      "Give only one of them.",
    );
  }
  if (json !== undefined) {
    return { type: "application/json", bytes: Buffer.from(stringifyJson(json)) };
  }
  if (form !== undefined) {
    const bytes = Buffer.from(new URLSearchParams(form).toString());
    return { type: "application/x-www-form-urlencoded", bytes };
  }
  if (body === undefined) return undefined;
  const type = typeof body === "string" ? "text/plain; charset=utf-8" : "application/octet-stream";
  return { type, bytes: Buffer.from(body) };
}
