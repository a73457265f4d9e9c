import { counted } from "@millrace/core";

/** The exit code after Ctrl-C. */
export const INTERRUPTED = 130;

/** npm and the terminal each pass one Ctrl-C on, so it arrives several times over. */
const SAME_PRESS_MS = 150;

/** Calls the next handler at each Ctrl-C or SIGTERM, and exits after the last. Returns a function that stops listening. */
export function onInterrupts(...handlers: (() => void)[]): () => void {
  let lastAt = -Infinity;
  const listener = (): void => {
    if (performance.now() - lastAt < SAME_PRESS_MS) return;
    lastAt = performance.now();
    // The guardian then kills whatever still runs.
    (handlers.shift() ?? (() => process.exit(INTERRUPTED)))();
  };
  process.on("SIGINT", listener).on("SIGTERM", listener);
  return () => void process.off("SIGINT", listener).off("SIGTERM", listener);
}

export function drainingText(running: number): string {
  return `Letting ${counted(running, "running task")} finish. Press Ctrl-C again to stop now.`;
}
