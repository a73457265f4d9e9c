import { buffer } from "node:stream/consumers";
import { MillraceError, type Output, refusal, type Schema, validate } from "@millrace/core";
import { parseJson } from "./json.ts";
import type { Reply, Session } from "./session.ts";
import { mayHaveBody } from "./transport.ts";

export interface WholeReply extends Omit<Reply, "body"> {
  readonly bytes: Buffer;
}

export async function readWhole({ body, ...reply }: Reply): Promise<WholeReply> {
  return { ...reply, bytes: await buffer(body) };
}

function jsonOf({ bytes, label, headers, request }: WholeReply, session: Session): unknown {
  try {
    return parseJson(new TextDecoder("utf-8", { fatal: true }).decode(bytes), label);
  } catch (error) {
    if (MillraceError.is(error)) throw error;
    // The parser's own message quotes the text, secrets and all.
    const position = /at position \d+/.exec(String(error))?.[0];
    const fault = error instanceof SyntaxError ? "valid JSON" : "UTF-8, as JSON must be";
    const type = headers.get("content-type") ?? "no content type";
    const start = session.excerpt(bytes.toString("utf8", 0, 16_384), request) || "it is empty";
    throw refusal(
      "http/invalid-json",
      `The reply to ${label} (${type}) is not ${fault}${position ? ` ${position}` : ""}: ${start}`,
      "Check that the URL is the API's and not a web page's. Use request for other formats.",
    );
  }
}

export async function checkedJson<S extends Schema>(
  reply: WholeReply,
  schema: S,
  session: Session,
): Promise<Output<S>> {
  const json = mayHaveBody(reply.status) ? jsonOf(reply, session) : undefined;
  const checked = await validate(schema, json);
  if (checked.problems === undefined) return checked.value;
  throw refusal(
    "http/unexpected-shape",
    `The reply to ${reply.label} does not match the schema: ${checked.problems}.`,
    /bigint/i.test(checked.problems)
      ? "Integers past 2^53 arrive as bigints. Accept both kinds, as z.coerce.bigint() or z.coerce.string() do."
      : "Check whether the service has changed its reply, and mend the schema or the URL.",
  );
}

/** A standard Response, except that its `json` keeps large integers and has our limits. */
export function toResponse(reply: WholeReply, session: Session): Response {
  const { status, headers, bytes } = reply;
  const response = new Response(mayHaveBody(status) ? bytes : null, { status, headers });
  return Object.defineProperties(response, {
    url: { value: reply.request.url.href },
    json: { value: async () => jsonOf(reply, session) },
    clone: { value: () => toResponse(reply, session) },
  });
}
