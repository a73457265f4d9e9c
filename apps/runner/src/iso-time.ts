export const DAY_MS = 24 * 60 * 60_000;

/** ISO 8601 in UTC, with a fraction only where there is one. */
export function isoTime(time: number): string;
export function isoTime(time: number | null): string | null;
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString().replace(".000Z", "Z");
}

export function secondsBetween(start: number | null, end: number | null): number | null {
  return start === null || end === null ? null : Math.max(0, end - start) / 1000;
}
