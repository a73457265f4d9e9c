import { MINUTE_MS, offsetAt } from "../time/zone.ts";
import { cronTicks, evenTicks, type Ticks } from "./ticks.ts";
import type { Interval, Timetable, ZonedInterval } from "./types.ts";

/**
 * An `every` schedule keeps the rhythm of its last scheduled interval. Before it has one, it counts
 * from `startDate` with catch-up and from the epoch without.
 */
function ticksOf(timetable: Timetable, last: Interval | null): Ticks | null {
  const { schedule, timezone, startDate, catchup } = timetable;
  if (schedule.kind === "cron") return cronTicks(schedule.expression, timezone);
  if (schedule.kind !== "every") return null;
  return evenTicks(schedule.ms, last?.end ?? (catchup ? (startDate ?? 0) : 0));
}

function startingAt(ticks: Ticks, start: number): Interval {
  return { start, end: ticks.atOrAfter(start + 1) };
}

function latestCompleteStart(ticks: Ticks, now: number): number {
  return ticks.atOrBefore(ticks.atOrBefore(now) - 1);
}

/**
 * The interval to schedule after `last`, the DAG's latest scheduled one. It is due at its end, which
 * may be in the future. Null when time does not drive the DAG or its schedule has ended.
 */
export function nextInterval(
  timetable: Timetable,
  last: Interval | null,
  now: number,
): Interval | null {
  const next = nextIgnoringEndDate(timetable, last, now);
  return next && next.start <= (timetable.endDate ?? Infinity) ? next : null;
}

function nextIgnoringEndDate(
  timetable: Timetable,
  last: Interval | null,
  now: number,
): Interval | null {
  const { schedule, startDate, catchup } = timetable;
  if (schedule.kind === "once") {
    return last ? null : { start: startDate ?? now, end: startDate ?? now };
  }
  const ticks = ticksOf(timetable, last);
  if (!ticks) return null;
  if (timetable.trigger) {
    const tick = nextTick(timetable, ticks, last, now);
    return { start: tick, end: tick };
  }

  // Going on from the last end, even when that is no tick of a changed schedule, loads no row twice.
  let start = last?.end ?? -Infinity;
  if (!catchup) start = Math.max(start, latestCompleteStart(ticks, now));
  if (startDate !== null && start < startDate) {
    if (schedule.kind === "every") return { start: startDate, end: startDate + schedule.ms };
    start = ticks.atOrAfter(startDate);
  }
  return Number.isFinite(start) ? startingAt(ticks, start) : null;
}

/** The tick to run for next, where runs stand for ticks. */
function nextTick(timetable: Timetable, ticks: Ticks, last: Interval | null, now: number): number {
  const { schedule, startDate, catchup, trigger } = timetable;
  // An `every` schedule has no ticks before its first run.
  const isFree = schedule.kind === "every" && (!last || (startDate ?? 0) > last.end);
  const first = startDate === null ? -Infinity : isFree ? startDate : ticks.atOrAfter(startDate);
  const earliest = Math.max(first, last ? ticks.atOrAfter(last.end + 1) : -Infinity);
  if (catchup) return earliest;
  if (isFree) return Math.max(earliest, now);
  const [before, after] = [ticks.atOrBefore(now), ticks.atOrAfter(now)];
  const graceMs = trigger?.graceMs ?? Math.max((after - before) / 10, 5 * MINUTE_MS);
  return earliest === -Infinity && now - before > graceMs ? after : Math.max(earliest, before);
}

/**
 * The interval of a manual or test run: the one that holds `date`, or else the latest complete one.
 * Pass the DAG's latest scheduled interval as `last`, where there is one, to match its runs.
 */
export function intervalForTrigger(
  timetable: Timetable,
  now: number,
  date?: number,
  last: Interval | null = null,
): Interval {
  const { schedule } = timetable;
  const ticks = ticksOf(timetable, last);
  if (!ticks || timetable.manualRuns === "exact") return { start: date ?? now, end: date ?? now };
  if (date !== undefined) return startingAt(ticks, ticks.atOrBefore(date));
  if (schedule.kind === "every") return { start: now - schedule.ms, end: now };
  return startingAt(ticks, latestCompleteStart(ticks, now));
}

/**
 * The schedule's intervals that start from `from` to `to` inclusive, within the DAG's own dates.
 * Pass the DAG's latest scheduled interval as `last`, where there is one, to match its runs.
 */
export function* intervalsBetween(
  timetable: Timetable,
  from: number,
  to: number,
  last: Interval | null = null,
): Iterable<Interval> {
  const { schedule, startDate, endDate } = timetable;
  const earliest = Math.max(from, startDate ?? -Infinity);
  const latest = Math.min(to, endDate ?? Infinity);
  if (schedule.kind === "once" && startDate === earliest && earliest <= latest) {
    yield { start: earliest, end: earliest };
  }
  const ticks = ticksOf(timetable, last);
  if (!ticks) return;
  for (let start = ticks.atOrAfter(earliest); start <= latest; ) {
    const interval = startingAt(ticks, start);
    yield timetable.trigger ? { start, end: start } : interval;
    start = interval.end;
  }
}

/** Tells whether the DAG's `startDate` and `endDate` allow a run for the interval. */
export function isWithinDates(
  { startDate, endDate, followsInputs }: Timetable,
  { start, timezone }: ZonedInterval,
): boolean {
  const startFor = (date: "startDate" | "endDate"): number =>
    timezone && followsInputs?.localDates.includes(date)
      ? start + offsetAt(start, timezone)
      : start;
  return (
    startFor("startDate") >= (startDate ?? -Infinity) &&
    startFor("endDate") <= (endDate ?? Infinity)
  );
}
