import { refusal } from "@millrace/core";
import { publicHeaders } from "./headers.ts";
import { type HttpRequest, isSafe } from "./request.ts";
import { parseUrl, takeUserInfo } from "./urls.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The same request for a URL that a server named. Private headers stay with their origin. */
export function retarget(request: HttpRequest, target: URL, label: string): HttpRequest {
  if (request.url.protocol === "https:" && target.protocol === "http:") {
    throw refusal(
      "http/insecure-link",
      `${label} leads from https to ${target.origin}, which is not encrypted.`,
      "Ask for the https form of that address yourself, or have the service mend its links.",
    );
  }
  const stays = target.origin === request.url.origin;
  const headers = stays ? request.headers : publicHeaders(request.headers);
  return { ...request, url: takeUserInfo(target).url, headers };
}

/** The request that a reply redirects to, if it does. */
export function redirected(
  request: HttpRequest,
  reply: { status: number; headers: Headers },
  label: string,
): HttpRequest | undefined {
  const location = reply.headers.get("location");
  if (!REDIRECTS.has(reply.status) || location === null) return undefined;
  // Node hands header bytes over as Latin-1, and servers write a location in UTF-8.
  const text = Buffer.from(location, "latin1").toString();
  const next = retarget(request, parseUrl(text, `The redirect from ${label}`, request.url), label);
  if (reply.status === 303 && request.method !== "HEAD") {
    const { "content-type": _type, ...headers } = next.headers;
    return { method: "GET", url: next.url, headers, body: undefined };
  }
  if (isSafe(request.method) && request.body === undefined) return next;
  // After 301 or 302 clients send a GET, which would report success for a write that never was.
  if (reply.status < 303 || next.url.origin !== request.url.origin) {
    throw refusal(
      "http/redirected-write",
      `${label} was redirected (${reply.status}) to an address at ${next.url.origin}, and was not sent again.`,
      `Send it to the final address. If the redirect means success, pass acceptStatus: [${reply.status}].`,
    );
  }
  return next;
}
