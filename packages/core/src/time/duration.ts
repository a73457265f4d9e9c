import { inspect } from "node:util";
import { refusal } from "../errors.ts";
import { LONGEST_TIMER_MS } from "./long-timeout.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./zone.ts";

export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

const UNIT_MS = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000, ms: 1 } as const;
type Unit = keyof typeof UNIT_MS;
export const MAX_DURATION_MS = 36_500 * UNIT_MS.d;

/** Milliseconds. `setting` names the value in the error. */
export function parseDuration(text: Duration, setting: string): number {
  const match = typeof text === "string" ? /^(\d+\.?\d*|\.\d+)(ms|s|m|h|d)$/.exec(text) : null;
  const ms = match && Math.round(Number(match[1]) * UNIT_MS[match[2] as Unit]);
  if (ms === null || ms > MAX_DURATION_MS) {
    throw refusal(
      "duration/invalid",
      `${setting} is ${inspect(text)}, which is not a duration of at most 100 years.`,
      'Write a number and a unit, such as "500ms", "30s", "5m", "2h" or "1d".',
    );
  }
  return ms;
}

/**
 * Milliseconds for one `setTimeout`, from a duration or from bare seconds as Airflow has them, and
 * cut to the 24 days that a timer holds. Zero needs `allowZero`: as a time limit, some would mean
 * "never" by it and others "at once".
 *
 * @example timerMs("30", "timeout") // 30000
 */
export function timerMs(text: string, setting: string, { allowZero = false } = {}): number {
  // A number is not taken for seconds, since code that passes one tends to mean milliseconds.
  const isSeconds = typeof text === "string" && /^[\d.]+$/.test(text);
  const ms = parseDuration((isSeconds ? `${text}s` : text) as Duration, setting);
  if (ms > 0 || allowZero) return Math.min(ms, LONGEST_TIMER_MS);
  throw refusal(
    "duration/invalid",
    `${setting} is ${inspect(text)}, but must be longer than zero.`,
    'Leave it out for the default, or give a long one such as "1d".',
  );
}

/** "85ms", "1.1s", and from a minute on the two largest units, such as "1h 30m". */
export function formatDuration(ms: number): string {
  const whole = Math.round(ms);
  if (!(whole > 0)) return "0s";
  if (whole < UNIT_MS.s) return `${whole}ms`;
  const seconds = Math.round(whole / 100) / 10;
  if (seconds < 60) return `${seconds}s`;

  const rounded = Math.round(whole / UNIT_MS.s) * UNIT_MS.s;
  const [large, small]: [Unit, Unit] =
    rounded >= UNIT_MS.d ? ["d", "h"] : rounded >= UNIT_MS.h ? ["h", "m"] : ["m", "s"];
  const head = `${Math.floor(rounded / UNIT_MS[large])}${large}`;
  const rest = Math.floor((rounded % UNIT_MS[large]) / UNIT_MS[small]);
  return rest > 0 ? `${head} ${rest}${small}` : head;
}
