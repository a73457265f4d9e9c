import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { refusal } from "@millrace/core";
import { Hono } from "hono";
import type { Notify } from "../engine/trouble.ts";
import type { Runtime } from "../runtime.ts";
import { liveProcesses } from "../services/live-processes.ts";

export async function startServer(
  { store }: Runtime,
  { host, port }: { host: string; port: number },
  notify: Notify,
): Promise<{ close(): Promise<void> }> {
  const app = new Hono().get("/api/v2/monitor/health", async (c) => {
    const processes = await liveProcesses(store.db, Date.now()).catch(() => undefined);
    const beats = (processes ?? [])
      .filter(({ role }) => role === "scheduler")
      .map((row) => row.beat_at);
    const part = (name: string): object => ({
      status: beats.length > 0 ? "healthy" : "unhealthy",
      [`latest_${name}_heartbeat`]:
        beats.length > 0 ? new Date(Math.max(...beats)).toISOString() : null,
    });
    return c.json({
      metadatabase: { status: processes ? "healthy" : "unhealthy" },
      scheduler: part("scheduler"),
      triggerer: part("triggerer"),
      dag_processor: part("dag_processor"),
    });
  });

  const server = createAdaptorServer({ fetch: app.fetch }) as Server;
  await once(server.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    const problem =
      cause.code === "EADDRINUSE"
        ? "is in use, perhaps by another Millrace"
        : `cannot be used (${cause.code})`;
    throw refusal(
      "server/cannot-listen",
      `Port ${port} on ${host} ${problem}.`,
      "Stop what uses it, or choose another with --port.",
    );
  });
  notify("info", `Listening on http://${host}:${(server.address() as AddressInfo).port}`);
  return {
    async close() {
      server.close().closeAllConnections();
    },
  };
}
