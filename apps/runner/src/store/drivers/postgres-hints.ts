import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { channels, type Driver } from "../store.ts";
import pg from "pg";

const RECONNECT_MS = 1000;

/** Hints between processes, by LISTEN and NOTIFY. Where one is lost, the slow sweep finds the work. */
export function createPostgresHints(
  config: pg.ClientConfig,
  pool: pg.Pool,
): { send: Driver["send"]; listen: Driver["listen"]; close(): Promise<void> } {
  const sender = randomUUID();
  const hints = new EventEmitter().setMaxListeners(0);
  const sending = new Set<Promise<unknown>>();
  let client: pg.Client | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function connect(): void {
    const own = (client = new pg.Client(config));
    const retry = (): void => {
      void own.end().catch(() => {});
      clearTimeout(timer);
      if (!isClosed && client === own) timer = setTimeout(connect, RECONNECT_MS);
    };
    own.on("error", retry).on("notification", ({ payload = "" }) => {
      const [name, from] = payload.split(" ");
      for (const channel of channels) if (channel === name && from !== sender) hints.emit(channel);
    });
    // One hint on each channel makes up for any that were sent before the listener connected.
    own
      .connect()
      .then(() => own.query("listen millrace"))
      .then(() => channels.forEach((channel) => hints.emit(channel)))
      .catch(retry);
  }

  return {
    send(channel) {
      hints.emit(channel);
      const sent = pool
        .query("select pg_notify('millrace', $1)", [`${channel} ${sender}`])
        .catch(() => {})
        .finally(() => sending.delete(sent));
      sending.add(sent);
    },
    listen(channel, listener) {
      hints.on(channel, listener);
      if (!client && !isClosed) connect();
      return () => hints.off(channel, listener);
    },
    async close() {
      isClosed = true;
      clearTimeout(timer);
      await Promise.all([...sending, client?.end().catch(() => {})]);
    },
  };
}
