import { constants } from "node:os";
import { inspect } from "node:util";
import { type Measurement, Skipped } from "./measurement.ts";
import type { Options } from "./options.ts";
import type { Outcome } from "./report.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs one measurement, and leaves no process or folder of it behind, also when interrupted. */
export async function perform(measurement: Measurement, options: Options): Promise<Outcome> {
  const { name } = measurement;
  const say = (text: string): void => console.error(`[${name}] ${text}`);
  const cleanUps: (() => unknown)[] = [];
  let cleaning: Promise<void> | undefined;
  const cleanUp = (): Promise<void> =>
    (cleaning ??= (async () => {
      while (cleanUps.length > 0) {
        await Promise.resolve()
          .then(cleanUps.pop())
          .catch((error: unknown) => say(`Could not clean up: ${String(error)}`));
      }
    })());
  const interrupt = (signal: (typeof SIGNALS)[number]): void =>
    void cleanUp().then(() => process.exit(128 + constants.signals[signal]));
  for (const signal of SIGNALS) process.on(signal, interrupt);

  say(measurement.summary);
  const began = performance.now();
  const ending = await measurement
    .run({
      options,
      say,
      sized: (full, least = 1) => Math.max(least, Math.round(full * options.scale)),
      defer: (step) => void cleanUps.push(step),
    })
    .then(
      (figures) => ({ figures }),
      (error: Error) => ({
        figures: [],
        [error instanceof Skipped ? "skipped" : "failed"]: error.message || inspect(error),
      }),
    );
  await cleanUp();
  for (const signal of SIGNALS) process.off(signal, interrupt);
  return { name, seconds: Math.round((performance.now() - began) / 1000), ...ending };
}
