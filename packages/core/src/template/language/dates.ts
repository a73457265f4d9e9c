import { strftime } from "../../time/strftime.ts";
import {
  DAY_MS,
  fieldOutOfRange,
  instantAt,
  instantsAt,
  offsetAt,
  type WallClock,
  wallClockAt,
  wallMs,
} from "../../time/zone.ts";
import { badValue } from "./errors.ts";

const FIRST_MS = -62_135_596_800_000;
const LAST_MS = 253_402_300_799_999;
const RANGE_REMEDY = "Give a date that exists, in the years 1 to 9999.";

/** Python's timedelta. Its days follow the calendar, so "a day ago" survives a clock change. */
export class Delta {
  readonly calendarDays: number;
  readonly elapsedMs: number;

  constructor(days: number, elapsedMs: number) {
    this.calendarDays = Math.trunc(days);
    this.elapsedMs = Math.round(elapsedMs + (days % 1) * DAY_MS);
    if (!(Math.abs(this.totalMs) <= LAST_MS - FIRST_MS)) {
      throw badValue("The timedelta is too long.", "Keep it under 9,999 years.");
    }
  }

  get totalMs(): number {
    return this.calendarDays * DAY_MS + this.elapsedMs;
  }

  get days(): number {
    return Math.floor(this.totalMs / DAY_MS);
  }

  get msPastDays(): number {
    return this.totalMs - this.days * DAY_MS;
  }

  times(factor: number): Delta {
    return new Delta(this.calendarDays * factor, this.elapsedMs * factor);
  }

  toString(): string {
    const pattern = this.msPastDays % 1000 === 0 ? "%-H:%M:%S" : "%-H:%M:%S.%f";
    const time = strftime(this.msPastDays, pattern, "UTC");
    if (this.days === 0) return time;
    return `${this.days} day${Math.abs(this.days) === 1 ? "" : "s"}, ${time}`;
  }
}

/** Python's datetime and date. Without a time zone, `ms` is when UTC shows the same wall clock. */
export class Moment {
  readonly ms: number;
  readonly timezone: string | undefined;
  readonly dateOnly: boolean;
  /** The template named the time zone, which is otherwise the DAG's. */
  readonly isZoneNamed: boolean;

  constructor(
    ms: number,
    timezone: string | undefined,
    { dateOnly = false, isZoneNamed = false } = {},
  ) {
    if (!(ms >= FIRST_MS && ms <= LAST_MS)) throw badValue("The date is not valid.", RANGE_REMEDY);
    this.ms = ms;
    this.timezone = timezone;
    this.dateOnly = dateOnly;
    this.isZoneNamed = isZoneNamed;
  }

  /** A datetime without a time zone. Fields that are left out take their lowest value. */
  static of(fields: Partial<WallClock>): Moment {
    const lowest = { year: 1900, month: 1, day: 1, hour: 0, minute: 0, second: 0, millisecond: 0 };
    const wall = { ...lowest, ...fields };
    const moment = new Moment(wallMs(wall), undefined);
    const field = fieldOutOfRange(wall);
    if (field) throw badValue(`The ${field} ${wall[field]} is out of range.`, RANGE_REMEDY);
    return moment;
  }

  get wall(): WallClock & { weekday: number } {
    return wallClockAt(this.ms, this.timezone ?? "UTC");
  }

  date(): Moment {
    return new Moment(Math.floor(wallMs(this.wall) / DAY_MS) * DAY_MS, undefined, {
      dateOnly: true,
    });
  }

  replace(fields: Partial<WallClock>): Moment {
    return this.#showing(Moment.of({ ...this.wall, ...fields }).ms);
  }

  plus(delta: Delta): Moment {
    if (this.dateOnly) return this.#showing(this.ms + delta.days * DAY_MS);
    const day = this.#showing(wallMs(this.wall) + delta.calendarDays * DAY_MS);
    return new Moment(day.ms + delta.elapsedMs, this.timezone, this);
  }

  /** Ends on the month's last day when it has no such day. */
  plusMonths(months: number): Moment {
    const { wall } = this;
    const endOfMonth = wallMs({ ...wall, month: wall.month + months + 1, day: 0 });
    return this.#showing(Math.min(wallMs({ ...wall, month: wall.month + months }), endOfMonth));
  }

  format(pattern: string): string {
    if (this.timezone) return strftime(this.ms, pattern, this.timezone);
    const zoneless = pattern.replace(/%(?::z|.)/gs, (code) => (/z/i.test(code) ? "" : code));
    return strftime(this.ms, zoneless, "UTC");
  }

  iso(separator = "T"): string {
    if (this.dateOnly) return this.format("%F");
    return this.format("%F") + separator + this.format(this.ms % 1000 ? "%T.%f%:z" : "%T%:z");
  }

  toString(): string {
    return this.iso(" ");
  }

  /** In an hour that the clocks repeat, stays on the side that this moment is on. */
  #showing(wall: number): Moment {
    const plain = new Moment(wall, undefined, this);
    if (!this.timezone) return plain;
    const same = wall - offsetAt(this.ms, this.timezone);
    const keepsOffset = instantsAt(wall, this.timezone).includes(same);
    return new Moment(
      keepsOffset ? same : instantAt(wall, this.timezone, "first"),
      this.timezone,
      this,
    );
  }
}

/** Airflow's short forms, which are both names and filters. */
export const dateStamps: Readonly<Record<string, (moment: Moment) => string>> = {
  ds: (moment) => moment.format("%F"),
  ds_nodash: (moment) => moment.format("%Y%m%d"),
  ts: (moment) => moment.iso(),
  // With no offset in it, the DAG's local time would give two runs one stamp when the clocks go back.
  ts_nodash: ({ ms, timezone, isZoneNamed }) =>
    strftime(ms, "%Y%m%dT%H%M%S", (isZoneNamed && timezone) || "UTC"),
  // Airflow drops every dash, an offset's sign too. It has no stamp in a DAG's own zone to follow.
  ts_nodash_with_tz: (moment) =>
    moment.timezone && !moment.isZoneNamed
      ? moment.format("%Y%m%dT%H%M%S%z")
      : moment.iso().replace(/[-:]/g, ""),
};
