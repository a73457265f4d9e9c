import { EventEmitter } from "node:events";
import { type FSWatcher, mkdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { channels, type Driver } from "../store.ts";

/**
 * Hints between the processes that share a SQLite file: one writes to a small file, and the others
 * watch it. Where either fails, on a full disk or without inotify, the slow sweep finds the work.
 */
export function createFileHints(shared: string | null): Pick<Driver, "send" | "listen"> {
  const hints = new EventEmitter().setMaxListeners(0);
  let watcher: FSWatcher | undefined;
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
      hints.emit(channel);
      inFolder((folder) => writeFileSync(join(folder, channel), ""));
    },
    listen(channel, listener) {
      hints.on(channel, listener);
      inFolder((folder) => {
        watcher ??= watch(folder, (_event, name) => {
          for (const known of channels) if (known === name) hints.emit(known);
        })
          .on("error", () => {})
          .unref();
      });
      return () => {
        if (hints.off(channel, listener).eventNames().length > 0) return;
        watcher?.close();
        watcher = undefined;
      };
    },
  };
}
