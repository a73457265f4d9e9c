import { useEffect, useState } from "react";
import { queries, refresh } from "./queries.ts";

const SHORTEST_PAUSE_MS = 120;
const RECONNECT_MS = 1500;
/** The server pings more often than this. */
const SILENCE_MS = 25_000;

/** Gives a function that has the page read again. However often it is called, reading takes half of the time at most. */
function createRefresher(): () => void {
  let isStale = false;
  let isBusy = false;
  async function work(): Promise<void> {
    isBusy = true;
    while (isStale) {
      // An answer that is on its way may be older than the change.
      isStale = queries.isFetching() > 0;
      const began = performance.now();
      await refresh();
      const pause = Math.max(SHORTEST_PAUSE_MS, performance.now() - began);
      await new Promise((resolve) => setTimeout(resolve, Math.min(pause, 5000)));
    }
    isBusy = false;
  }
  return () => {
    isStale = true;
    if (!isBusy) void work();
  };
}

/** Keeps all queries current, and gives false while the server is out of reach. */
export function useLiveUpdates(): boolean {
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    const markStale = createRefresher();
    let source: EventSource | undefined;
    let timer: number | undefined;
    const after = (ms: number, next: () => void): void => {
      clearTimeout(timer);
      timer = window.setTimeout(next, ms);
    };
    const drop = (): void => {
      source?.close();
      setConnected(false);
      // That finds out whether it is the session that has ended.
      markStale();
      after(RECONNECT_MS, connect);
    };
    const hear = (): void => {
      setConnected(true);
      markStale();
      after(SILENCE_MS, drop);
    };
    function connect(): void {
      source?.close();
      clearTimeout(timer);
      // A browser allows a host only six connections, which hidden tabs must not use up.
      if (document.hidden) return;
      source = new EventSource("/api/v2/events");
      for (const event of ["change", "ping"]) source.addEventListener(event, hear);
      source.addEventListener("error", drop);
    }
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      clearTimeout(timer);
      source?.close();
    };
  }, []);
  return isConnected;
}
