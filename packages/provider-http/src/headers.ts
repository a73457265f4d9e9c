import { validateHeaderName, validateHeaderValue } from "node:http";
import { refusal } from "@millrace/core";

/** Names are in lower case. */
export type HeaderValues = Readonly<Record<string, string>>;

/** Headers that say how to talk, and nothing about who is talking. */
const PUBLIC_HEADER = /^(accept(-.+)?|content-type|user-agent|range|(.+-)?version)$/i;
const SECRET_HEADER = /auth|cookie|key|token|secret|passw|signature|session|credential/i;
/** A wrong value would make the server read part of the body as another request. */
const FRAMING_HEADERS = new Set(["content-length", "transfer-encoding"]);

/** Refuses what cannot be sent as it stands, since axios would strip the bad characters silently. */
export function checkedHeaders(given: Readonly<Record<string, unknown>>): HeaderValues {
  const entries = Object.entries(given).map(([name, value]) => {
    const isScalar = ["string", "number", "boolean"].includes(typeof value);
    const text = String(value).trim();
    if (!isScalar || !isSendable(name, text)) {
      throw refusal(
        "http/invalid-header",
        `The header ${JSON.stringify(name.split(/[:\r\n]/)[0])} has a name or value that HTTP does not allow.`,
        "A name is one word, and a value is one line of Latin-1 text. Encode anything else.",
      );
    }
    if (FRAMING_HEADERS.has(name.toLowerCase())) {
      throw refusal(
        "http/invalid-header",
        `The header "${name}" is worked out from the body and cannot be set.`,
        "Leave it out.",
      );
    }
    return [name.toLowerCase(), text];
  });
  return Object.fromEntries(entries);
}

function isSendable(name: string, value: string): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}

export function basicAuth(login: string, password: string): string {
  return `Basic ${Buffer.from(`${login}:${password}`).toString("base64")}`;
}

/** The headers that may follow a redirect or a link to another origin. */
export function publicHeaders(headers: HeaderValues): HeaderValues {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => PUBLIC_HEADER.test(name)));
}

/** Shorter values under other names, such as a tenant's "1", would blank out half of a log. */
const TOKEN_LENGTH = 16;

/** The values that look like credentials, each also without its scheme, such as "Bearer". */
export function secretValues(fields: NodeJS.ReadOnlyDict<string | string[]>): string[] {
  return Object.entries(fields)
    .filter(([name]) => !PUBLIC_HEADER.test(name))
    .flatMap(([name, values = []]) =>
      [values].flat().filter((value) => SECRET_HEADER.test(name) || value.length >= TOKEN_LENGTH),
    )
    .flatMap((value) => [value, value.replace(/^\w+ +(?=\S+$)/, "")]);
}
