import { inspect } from "node:util";
import { refusal } from "./errors.ts";

export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const MAX_MS = 36_500 * UNIT_MS.d;

/** Milliseconds. `setting` names the value in the error. */
export function parseDuration(text: Duration, setting: string): number {
  const match = typeof text === "string" ? /^(\d+\.?\d*|\.\d+)(ms|s|m|h|d)$/.exec(text) : null;
  const ms = match && Math.round(Number(match[1]) * UNIT_MS[match[2] as keyof typeof UNIT_MS]);
  if (ms === null || ms > MAX_MS) {
    throw refusal(
      "duration/invalid",
      `${setting} is ${inspect(text)}, which is not a duration of at most 100 years.`,
      'Write a number and a unit, such as "500ms", "30s", "5m", "2h" or "1d".',
    );
  }
  return ms;
}

/** The two largest units, such as "1h 30m". */
export function formatDuration(ms: number): string {
  let rest = Math.round(ms);
  const parts = Object.entries(UNIT_MS).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? `${count}${unit}` : "";
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? "0s"
    : parts
        .slice(first, first + 2)
        .join(" ")
        .trim();
}
