/** Keeps proxies from closing the stream, and ends it soon after its session. */
const PING_EVERY_MS = 10_000;

/** Yields server-sent events. Changes during a slow client's read merge, so nothing piles up. */
export async function* changeEvents(
  subscribe: (listener: () => void) => () => void,
  isSignedIn: () => Promise<boolean>,
): AsyncGenerator<Buffer> {
  const due = new Set(["change"]);
  let wake = (): void => {};
  const markDue = (event: string) => (): void => {
    due.add(event);
    wake();
  };
  const unsubscribe = subscribe(markDue("change"));
  const pings = setInterval(markDue("ping"), PING_EVERY_MS).unref();
  try {
    for (;;) {
      if (due.size === 0) await new Promise<void>((resolve) => (wake = resolve));
      const [event = ""] = due;
      if (event === "ping" && !(await isSignedIn())) return;
      due.delete(event);
      yield Buffer.from(`event: ${event}\ndata: {}\n\n`);
    }
  } finally {
    clearInterval(pings);
    unsubscribe();
  }
}
