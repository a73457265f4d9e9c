import { randomUUID } from "node:crypto";
import pg from "pg";
import type { Backend, Channel } from "./store.ts";

const RECONNECT_MS = 1000;

/** Hints between processes, by LISTEN and NOTIFY. Where one is lost, the slow sweep finds the work. */
export function createPostgresSignals(
  config: pg.ClientConfig,
  pool: pg.Pool,
): { send: Backend["send"]; listen: Backend["listen"]; close(): Promise<void> } {
  const sender = randomUUID();
  const listeners = new Set<{ channel: Channel; listener: () => void }>();
  const sending = new Set<Promise<unknown>>();
  let client: pg.Client | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  const deliver = (channel?: string): void => {
    for (const entry of listeners)
      if ((channel ?? entry.channel) === entry.channel) entry.listener();
  };

  function connect(): void {
    const own = (client = new pg.Client(config));
    const retry = (): void => {
      void own.end().catch(() => {});
      clearTimeout(timer);
      if (!isClosed && client === own) timer = setTimeout(connect, RECONNECT_MS);
    };
    own.on("error", retry).on("notification", ({ payload = "" }) => {
      const [channel, from] = payload.split(" ");
      if (from !== sender) deliver(channel);
    });
    // Whatever was sent before this was listening is made up for by one hint of each kind.
    own
      .connect()
      .then(() => own.query("listen millrace"))
      .then(() => deliver())
      .catch(retry);
  }

  return {
    send(channel) {
      deliver(channel);
      const sent = pool
        .query("select pg_notify('millrace', $1)", [`${channel} ${sender}`])
        .catch(() => {})
        .finally(() => sending.delete(sent));
      sending.add(sent);
    },
    listen(channel, listener) {
      const entry = { channel, listener };
      listeners.add(entry);
      if (!client && !isClosed) connect();
      return () => listeners.delete(entry);
    },
    async close() {
      isClosed = true;
      clearTimeout(timer);
      await Promise.all([...sending, client?.end().catch(() => {})]);
    },
  };
}
