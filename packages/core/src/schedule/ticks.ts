import { DAY_MS, instantAt, instantsAt, MINUTE_MS, offsetAt } from "../time/zone.ts";
import { type CronFields, parseCron } from "./cron.ts";

/** The instants at which a schedule's intervals meet. */
export interface Ticks {
  atOrAfter(ms: number): number;
  atOrBefore(ms: number): number;
}

type Direction = 1 | -1;

export function evenTicks(periodMs: number, origin: number): Ticks {
  return {
    atOrAfter: (ms) => origin + Math.ceil((ms - origin) / periodMs) * periodMs,
    atOrBefore: (ms) => origin + Math.floor((ms - origin) / periodMs) * periodMs,
  };
}

const MAX_CACHED_CRONS = 4096;
const parsedCrons = new Map<string, CronFields>();

export function cronTicks(expression: string, timezone: string): Ticks {
  const cron = parsedCrons.get(expression) ?? parseCron(expression);
  if (parsedCrons.size >= MAX_CACHED_CRONS) parsedCrons.clear();
  parsedCrons.set(expression, cron);
  return {
    atOrAfter: (ms) => nearestTick(cron, timezone, ms, 1),
    atOrBefore: (ms) => nearestTick(cron, timezone, ms, -1),
  };
}

/**
 * Around a clock change, wall times and instants are not in the same order. So the search starts
 * at the first wall time that could fire at `ms`, and goes on until none could beat the best.
 */
function nearestTick(cron: CronFields, timezone: string, ms: number, direction: Direction): number {
  if (Number.isNaN(new Date(ms).getTime())) throw new RangeError(`${ms} is not a time.`);
  const isPast = (a: number, b: number) => (a - b) * direction > 0;
  const firingsFrom = (wall: number) => firings(cron, wall, timezone).filter((t) => !isPast(ms, t));

  // Nothing beats a tick in the same minute, and a cron this dense has the most times to search.
  let wall = nearestWallTime(cron, ms + offsetAt(ms, timezone), direction);
  let best = firingsFrom(wall).find((tick) => Math.abs(tick - ms) < MINUTE_MS);
  if (best !== undefined) return best;

  wall = outermostWall(ms, timezone, -direction);
  while (best === undefined || !isPast(wall, outermostWall(best, timezone, direction))) {
    wall = nearestWallTime(cron, wall, direction);
    for (const tick of firingsFrom(wall)) {
      if (best === undefined || isPast(best, tick)) best = tick;
    }
    wall += direction;
  }
  return best;
}

/** The latest (side 1) or earliest wall time of an instant, by the offsets of a change close to it. */
function outermostWall(ms: number, timezone: string, side: number): number {
  const shift = Math.abs(offsetAt(ms + DAY_MS, timezone) - offsetAt(ms - DAY_MS, timezone));
  const offsets = [offsetAt(ms - shift, timezone), offsetAt(ms + shift, timezone)];
  return ms + (side > 0 ? Math.max(...offsets) : Math.min(...offsets));
}

/** A repeated time fires at its second occurrence, or at both if the cron fires every hour. */
function firings(cron: CronFields, wall: number, timezone: string): number[] {
  const instants = cron.everyHour ? instantsAt(wall, timezone) : [];
  return instants.length > 0 ? instants : [instantAt(wall, timezone, "second")];
}

function nearestWallTime(cron: CronFields, wall: number, direction: Direction): number {
  for (let day = Math.floor(wall / DAY_MS) * DAY_MS; ; day += direction * DAY_MS) {
    if (!firesOn(cron, new Date(day))) continue;
    const minute = (wall - day) / MINUTE_MS;
    const time =
      direction > 0 ? cron.times.find((t) => t >= minute) : cron.times.findLast((t) => t <= minute);
    if (time !== undefined) return day + time * MINUTE_MS;
  }
}

function firesOn({ months, dayRules }: CronFields, midnight: Date): boolean {
  const month = midnight.getUTCMonth() + 1;
  if (!months.includes(month)) return false;
  if (dayRules.length === 0) return true;
  const daysInMonth = new Date(Date.UTC(midnight.getUTCFullYear(), month, 0)).getUTCDate();
  const date = { day: midnight.getUTCDate(), weekday: midnight.getUTCDay(), daysInMonth };
  return dayRules.some((rule) => rule(date));
}
