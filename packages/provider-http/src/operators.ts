import {
  defineOperator,
  defineSensor,
  fileNameOf,
  MillraceError,
  type Operator,
  type Poke,
  type Sensor,
  type TaskContext,
} from "@millrace/core";
import { HttpStatusError } from "./errors.ts";
import { http } from "./hook.ts";
import type { RequestOptions, SendOptions } from "./request.ts";

interface Target {
  connId?: string;
  url: string;
}

export interface HttpReply {
  status: number;
  /** Parsed when the server calls it JSON, and otherwise text. */
  body: unknown;
}

/** @example dag.add("refresh", httpRequest, { connId: "bi", url: "/refresh", json: { full: true } }) */
export const httpRequest: Operator<Target & SendOptions, HttpReply> = defineOperator({
  name: "httpRequest",
  async run({ connId, url, ...options }: Target & SendOptions, ctx): Promise<HttpReply> {
    const response = await (await ctx.hook(http, connId)).request(url, options);
    const text = await response.clone().text();
    const isJson = /^[^;]*[/+]json\s*(;|$)/i.test(response.headers.get("content-type") ?? "");
    return { status: response.status, body: isJson && text !== "" ? await response.json() : text };
  },
});

type Download = Target & RequestOptions & { path?: string };

/** Its value is the file's path. Without `path`, the file belongs to the run. */
export const downloadUrl: Operator<Download, string> = defineOperator({
  name: "downloadUrl",
  async run({ connId, url, path, ...options }: Download, ctx) {
    const api = await ctx.hook(http, connId);
    return api.download(url, path ?? ctx.file(fileNameOf(pathOf(url))), options);
  },
});

/** The URL may be relative. */
function pathOf(url: string): string {
  return url.replace(/[?#].*/s, "").replace(/^\w+:\/\/[^/]*/, "");
}

type Probe = Target & Pick<RequestOptions, "query" | "headers" | "timeout">;

/**
 * Done once the URL answers with 2xx. It waits through 404 and whatever is retryable, and fails on
 * an answer that waiting cannot mend, such as 401.
 */
export const waitForUrl: Sensor<Probe, void> = defineSensor({
  name: "waitForUrl",
  async poke(
    { connId, url, query, headers, timeout }: Probe,
    ctx: TaskContext,
  ): Promise<Poke<void>> {
    const api = await ctx.hook(http, connId);
    try {
      await api.ping(url, { query, headers, timeout, retries: 0 });
      return { done: true, value: undefined };
    } catch (error) {
      if (ctx.signal.aborted || !MillraceError.is(error)) throw error;
      const { status, retryAfterMs = 0 } = error instanceof HttpStatusError ? error : {};
      if (!error.retryable && status !== 404) throw error;
      ctx.log.info(`Not yet: ${error.message}`);
      const waitMs = Math.min(retryAfterMs, LONGEST_POKE_DELAY_MS);
      return { done: false, notBefore: new Date(ctx.now().getTime() + waitMs) };
    }
  },
});

const LONGEST_POKE_DELAY_MS = 24 * 3_600_000;
