import { intervalsBetween, parseTimetable } from "@millrace/core/engine";

const QUARTER_HOUR = 900_000;
const HOUR = 4 * QUARTER_HOUR;
const DAY = 24 * HOUR;
const OFFSETS = Array.from({ length: 105 }, (_, step) => 14 * HOUR - step * QUARTER_HOUR);

/**
 * When a cron is due from `from` to `to` inclusive, found without core's time zone code: the cron's
 * times come from UTC, where clocks never change, and every possible offset is tried against Intl.
 */
export function referenceTicks(cron: string, timezone: string, from: number, to: number): number[] {
  const clock = new Intl.DateTimeFormat("sv-SE", {
    timeZone: timezone,
    dateStyle: "short",
    timeStyle: "short",
  });
  const wallAt = (ms: number) => Date.parse(`${clock.format(ms)}Z`);
  const showing = (wall: number) =>
    OFFSETS.map((offset) => wall - offset).filter((ms) => wallAt(ms) === wall);
  const everyHour = cron === "@hourly" || cron.split(" ")[1] === "*";

  const inUtc = parseTimetable({ schedule: cron });
  const walls = intervalsBetween(inUtc, wallAt(from) - 3 * HOUR, wallAt(to) + 3 * HOUR);
  const ticks = [...walls].flatMap(({ start: wall }) => {
    const instants = showing(wall);
    if (instants.length === 0) return showing(wall - DAY).map((ms) => ms + DAY);
    return everyHour ? instants : instants.slice(-1);
  });
  return [...new Set(ticks)].filter((ms) => ms >= from && ms <= to).sort((a, b) => a - b);
}
