import { type FSWatcher, mkdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Backend, Channel } from "./store.ts";

/**
 * Hints between the processes that share a SQLite file: one writes to a small file, and the others
 * watch it. Where either fails, on a full disk or without inotify, the slow sweep finds the work.
 */
export function createFileSignals(shared: string | null): Pick<Backend, "send" | "listen"> {
  const listeners = new Set<{ channel: Channel; listener: () => void }>();
  let watcher: FSWatcher | undefined;
  const deliver = (channel: string | null): void => {
    for (const entry of listeners) if (entry.channel === channel) entry.listener();
  };
  const inFolder = (work: (folder: string) => void): void => {
    if (shared === null) return;
    try {
      mkdirSync(shared, { recursive: true });
      work(shared);
    } catch {
      // Only a hint is lost.
    }
  };

  return {
    send(channel) {
      deliver(channel);
      inFolder((folder) => writeFileSync(join(folder, channel), ""));
    },
    listen(channel, listener) {
      const entry = { channel, listener };
      listeners.add(entry);
      inFolder((folder) => {
        watcher ??= watch(folder, (_event, name) => deliver(name))
          .on("error", () => {})
          .unref();
      });
      return () => {
        listeners.delete(entry);
        if (listeners.size > 0) return;
        watcher?.close();
        watcher = undefined;
      };
    },
  };
}
