import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const TOKEN = "test-token-4f9c2e";

/** Plays the service on loopback for one test. `troubles` befall the first requests, one each. */
export async function startStandIn(...troubles: (number | "hang")[]) {
  const records = new Map<string, string>();

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    const id = searchParams.get("id") ?? "";
    const trouble = troubles.shift();
    if (trouble === "hang") return;
    if (trouble) return response.writeHead(trouble).end();
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    if (pathname === "/status") return response.end();
    if (request.method === "PUT") records.set(id, await text(request));
    return response.writeHead(records.has(id) ? 200 : 404).end(records.get(id));
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, stop, records, connections: { api: { url, password: TOKEN } } };
}
