export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

/** What a calendar and a clock on the wall show. */
export interface WallClock {
  readonly year: number;
  /** 1 to 12. */
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly millisecond: number;
}

/** The offsets within one UTC day. No zone has changed its clocks twice in a day. */
interface DayOffsets {
  readonly before: number;
  readonly changeAt: number;
  readonly after: number;
}

interface Zone {
  readonly formatter: Intl.DateTimeFormat;
  /** By days since the epoch. */
  readonly dayOffsets: Map<number, DayOffsets>;
}

const MAX_CACHED_DAYS = 4096;
const zones = new Map<string, Zone>();

function zoneNamed(timezone: string): Zone {
  let zone = zones.get(timezone);
  if (!zone) {
    const options = { timeZone: timezone, year: "numeric", timeZoneName: "longOffset" } as const;
    zone = { formatter: new Intl.DateTimeFormat("en-US", options), dayOffsets: new Map() };
    zones.set(timezone, zone);
  }
  return zone;
}

function lookUpOffset(zone: Zone, ms: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(zone.formatter.format(ms)) ?? [];
  const size = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * 1000;
  return sign === "-" && size > 0 ? -size : size;
}

function lookUpDay(zone: Zone, day: number): DayOffsets {
  let unchanged = day * DAY_MS;
  let changeAt = unchanged + DAY_MS;
  const before = lookUpOffset(zone, unchanged);
  const after = lookUpOffset(zone, changeAt);
  while (before !== after && changeAt - unchanged > 1) {
    const middle = Math.floor((unchanged + changeAt) / 2);
    if (lookUpOffset(zone, middle) === before) unchanged = middle;
    else changeAt = middle;
  }
  return { before, changeAt, after };
}

export function isTimezone(name: string): boolean {
  if (name === "UTC") return true;
  // Only newer versions of Node take a bare offset, and a DAG must load on all of them.
  if (!/^[a-z]/i.test(name)) return false;
  try {
    zoneNamed(name);
    return true;
  } catch {
    return false;
  }
}

/** How many milliseconds the zone's clocks are ahead of UTC at an instant. */
export function offsetAt(ms: number, timezone: string): number {
  // The first use of Intl loads its data, which a short command should not pay for.
  if (timezone === "UTC") return 0;
  const zone = zoneNamed(timezone);
  const day = Math.floor(ms / DAY_MS);
  let offsets = zone.dayOffsets.get(day);
  if (!offsets) {
    if (zone.dayOffsets.size >= MAX_CACHED_DAYS) zone.dayOffsets.clear();
    offsets = lookUpDay(zone, day);
    zone.dayOffsets.set(day, offsets);
  }
  return ms < offsets.changeAt ? offsets.before : offsets.after;
}

/** `weekday` is 0 for Sunday. */
export function wallClockAt(ms: number, timezone: string): WallClock & { weekday: number } {
  const shown = new Date(ms + offsetAt(ms, timezone));
  return {
    year: shown.getUTCFullYear(),
    month: shown.getUTCMonth() + 1,
    day: shown.getUTCDate(),
    hour: shown.getUTCHours(),
    minute: shown.getUTCMinutes(),
    second: shown.getUTCSeconds(),
    millisecond: shown.getUTCMilliseconds(),
    weekday: shown.getUTCDay(),
  };
}

/** The instant at which UTC shows this time: a form that suits calendar arithmetic. */
export function wallMs(wall: WallClock): number {
  const date = new Date(0);
  // Date.UTC would read the years 0 to 99 as 1900 to 1999.
  date.setUTCFullYear(wall.year, wall.month - 1, wall.day);
  return date.setUTCHours(wall.hour, wall.minute, wall.second, wall.millisecond);
}

/** When the zone shows a `wallMs` time, in order: never in a gap, twice in a fold, else once. */
export function instantsAt(wall: number, timezone: string): number[] {
  const before = offsetAt(wall - DAY_MS, timezone);
  const after = offsetAt(wall + DAY_MS, timezone);
  if (before === after) return [wall - before];
  return [wall - before, wall - after].filter((ms) => ms + offsetAt(ms, timezone) === wall);
}

/** One instant for a `wallMs` time. A skipped time moves forward by the length of the gap. */
export function instantAt(wall: number, timezone: string, fold: "first" | "second"): number {
  const instant = instantsAt(wall, timezone).at(fold === "first" ? 0 : -1);
  return instant ?? wall - offsetAt(wall - DAY_MS, timezone);
}

/** The smallest field that no calendar or clock shows, such as the day of February 30. */
export function fieldOutOfRange(wall: WallClock): keyof WallClock | undefined {
  const carried = wallClockAt(wallMs(wall), "UTC");
  const fields = ["millisecond", "second", "minute", "hour", "day", "month", "year"] as const;
  return fields.find((field) => carried[field] !== wall[field]);
}
