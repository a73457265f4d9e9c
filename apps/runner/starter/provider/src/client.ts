import { rejected, unreachable } from "./errors.ts";

export interface Client {
  ping(): Promise<void>;
  /** Undefined when there is no such record. */
  read(id: string): Promise<string | undefined>;
  /** Replaces the record, so a retry does no harm. */
  write(id: string, text: string): Promise<void>;
}

const TIMEOUT_MS = 30_000;

export function createClient(url: string, token: string, signal: AbortSignal): Client {
  const base = url.endsWith("/") ? url : `${url}/`;

  async function send(method: string, path: string, body?: string) {
    try {
      const response = await fetch(new URL(path, base), {
        method,
        body,
        // A client that keeps its sockets must free them in the hook's `close`.
        headers: { authorization: `Bearer ${token}`, connection: "close" },
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
      return { ok: response.ok, status: response.status, text: await response.text() };
    } catch (error) {
      signal.throwIfAborted();
      throw unreachable(new URL(base).host, error);
    }
  }

  return {
    async ping() {
      const { ok, status } = await send("GET", "status");
      if (!ok) throw rejected(status);
    },
    async read(id) {
      const { ok, status, text } = await send("GET", pathOf(id));
      if (status === 404) return undefined;
      if (!ok) throw rejected(status);
      return text;
    },
    async write(id, text) {
      const { ok, status } = await send("PUT", pathOf(id), text);
      if (!ok) throw rejected(status);
    },
  };
}

function pathOf(id: string): string {
  return `records?id=${encodeURIComponent(id)}`;
}
