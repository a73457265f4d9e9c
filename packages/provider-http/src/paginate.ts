import { type MillraceError, type Output, refusal, type Schema } from "@millrace/core";
import { retarget } from "./redirects.ts";
import { checkedJson, readWhole, type WholeReply } from "./replies.ts";
import { checkCount, type HttpRequest, type RequestOptions } from "./request.ts";
import type { Session } from "./session.ts";
import { parseUrl, type Query, withQuery } from "./urls.ts";

export interface PageOptions<Page> extends RequestOptions {
  /**
   * Gives the next page's URL or the query parameters to change, or nothing at the end.
   * `pageNumber` counts from 1. Default: the Link header.
   */
  next?: (page: Page, pageNumber: number, headers: Headers) => string | Query | null | undefined;
  /** Going past it is an error, never a silent cut. Default 1000. */
  maxPages?: number;
}

export async function* paginate<S extends Schema>(
  session: Session,
  first: HttpRequest,
  schema: S,
  options: PageOptions<Output<S>>,
): AsyncGenerator<Output<S>> {
  const { next, maxPages = 1000 } = options;
  checkCount(maxPages, "maxPages", 1);
  const visited = new Map<string, number>();
  let request = first;
  let mustDifferFrom: Buffer | undefined;
  for (let number = 1; ; number++) {
    visited.set(request.url.href, number);
    const reply = await session.send(request, options, readWhole);
    if (mustDifferFrom?.equals(reply.bytes) && listsItems(reply.bytes)) {
      throw loop(`Page ${number} (${reply.label}) is the same as the page before it.`);
    }
    const page = await checkedJson(reply, schema, session);
    // Asked before the page is handed over, since its reader may empty it.
    const step = next ? next(page, number, reply.headers) : await nextLink(reply);
    yield page;
    if (!step) return;

    request = follow(reply, step);
    // A server that ignores a misspelt parameter sends its first page again and again.
    mustDifferFrom = typeof step === "string" ? undefined : reply.bytes;
    const earlier = visited.get(request.url.href);
    if (earlier !== undefined) {
      throw loop(`Page ${number} (${reply.label}) leads back to page ${earlier}.`);
    }
    if (number >= maxPages) {
      throw refusal(
        "http/too-many-pages",
        `There is another page after page ${number} (${reply.label}), and maxPages is ${maxPages}.`,
        "Raise maxPages or ask for larger pages, and check that next gives nothing at the end.",
      );
    }
  }
}

function follow({ request, label }: WholeReply, step: string | Query): HttpRequest {
  if (typeof step !== "string") return { ...request, url: withQuery(request.url, step) };
  return retarget(request, parseUrl(step, `The next page after ${label}`, request.url), label);
}

async function nextLink({ headers, label }: WholeReply): Promise<string | undefined> {
  const header = headers.get("link");
  if (!header) return undefined;
  const { default: Link } = await import("http-link-header");
  try {
    return Link.parse(header).rel("next")[0]?.uri;
  } catch {
    throw refusal(
      "http/invalid-link",
      `The Link header in the reply to ${label} is malformed, so the next page is unknown.`,
      "Pass next, whose third argument holds the headers.",
    );
  }
}

/** Two empty pages in a row are alike, and no sign of a loop. */
function listsItems(json: Buffer): boolean {
  return /\[\s*[^\s\]]/.test(json.toString());
}

function loop(message: string): MillraceError {
  return refusal(
    "http/page-loop",
    message,
    "Check the names of the paging parameters, and that next gives nothing after the last page.",
  );
}
