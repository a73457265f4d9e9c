import { type Interval, nextInterval, parseTimetable, type Timetable } from "@millrace/core/engine";

export interface IsoInterval {
  readonly start: string;
  readonly end: string;
}

/** The inputs that both timetable files share. */
export type TimetableCase = {
  readonly schedule: string | { readonly everySeconds: number };
  readonly timezone: string;
  readonly startDate?: string | null;
  readonly endDate?: string | null;
  readonly catchup?: boolean;
} & (
  | { readonly kind: "next"; readonly now: string; readonly lastInterval: IsoInterval | null }
  | { readonly kind: "manual"; readonly triggeredAt: string }
  | { readonly kind: "invalid" }
);

export const INTERVALS_PER_CASE = 6;

export function timetableOf(vector: TimetableCase): Timetable {
  const { schedule, timezone, startDate, endDate, catchup } = vector;
  return parseTimetable({
    schedule: typeof schedule === "string" ? schedule : { every: `${schedule.everySeconds}s` },
    timezone,
    startDate: startDate ?? undefined,
    endDate: endDate ?? undefined,
    catchup,
  });
}

export function fromIso({ start, end }: IsoInterval): Interval {
  return { start: Date.parse(start), end: Date.parse(end) };
}

export function toIso({ start, end }: Interval): IsoInterval {
  return { start: new Date(start).toISOString(), end: new Date(end).toISOString() };
}

/** Feeds each answer back as the last interval. */
export function upcomingIntervals(
  timetable: Timetable,
  vector: TimetableCase & { kind: "next" },
): Interval[] {
  const intervals: Interval[] = [];
  let last = vector.lastInterval && fromIso(vector.lastInterval);
  while (intervals.length < INTERVALS_PER_CASE) {
    last = nextInterval(timetable, last, Date.parse(vector.now));
    if (!last) break;
    intervals.push(last);
  }
  return intervals;
}
