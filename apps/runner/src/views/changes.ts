// How a door learns that there is something new to read.
import type { Runner } from "../runner.ts";
import type { StoreEvent } from "../store/events.ts";

export type EngineEvent = StoreEvent;

/** Calls the listener with each change that this process commits. Its texts were masked at their source. */
export function onEngineEvent({ store }: Runner, listener: (event: EngineEvent) => void): void {
  store.onEvent(listener);
}

/** Calls the listener when any process has changed something. Returns a function that unsubscribes. */
export function onChange({ store }: Runner, listener: () => void): () => void {
  const stops = (["progress", "secrets"] as const).map((channel) =>
    store.subscribe(channel, listener),
  );
  return () => stops.forEach((stop) => stop());
}

/**
 * Resolves when `read` gives a value, and what it read would survive a power cut. It is asked again
 * whenever a run or a log has changed.
 */
export async function watchUntil<T>(
  { store }: Runner,
  read: () => Promise<T | undefined>,
): Promise<T> {
  let wake = (): void => {};
  const unsubscribe = store.subscribe("progress", () => wake());
  const sweep = setInterval(() => wake(), 1000);
  try {
    for (;;) {
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const value = await read();
      if (value !== undefined) return await store.sync().then(() => value);
      await changed;
    }
  } finally {
    unsubscribe();
    clearInterval(sweep);
  }
}
