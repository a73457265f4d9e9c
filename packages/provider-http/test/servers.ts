import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { openHook } from "@millrace/core";
import { onTestFinished } from "vitest";
import { http } from "../src/index.ts";

/** A loopback server for one test. What `handle` returns, if anything, is sent as JSON. */
export async function serve(handle, tls?) {
  const requests = [];
  const sockets = new Set();
  const answer = async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const { method, url, headers } = request;
    const body = (await buffer(request)).toString();
    const seen = {
      method,
      url,
      headers,
      body,
      path: pathname,
      query: Object.fromEntries(searchParams),
    };
    requests.push(seen);
    const json = handle(seen, response, requests.length);
    if (json === undefined || json === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(json));
  };
  const listener = (request, response) => void answer(request, response);
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  // Only the client hangs up, so a socket that it leaks stays in `sockets`.
  server.keepAliveTimeout = 0;
  server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  const { port } = server.address();
  return { url: `http${tls ? "s" : ""}://127.0.0.1:${port}`, port, requests, sockets, stop };
}

export const quick = { trust_env: false, retry_delay: "1ms" };

export async function open(settings = {}, options = {}) {
  const opened = await openHook(http, { ...quick, ...settings }, { log() {}, ...options });
  onTestFinished(opened.close);
  return opened.hook;
}

export async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), "millrace-http-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function failure(promise) {
  return promise.then(
    () => Promise.reject(new Error("It should have failed.")),
    (error) => error,
  );
}
