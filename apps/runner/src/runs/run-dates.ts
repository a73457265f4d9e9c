// What a date that a user wrote means for one DAG. A bare date is the run whose `ds` it is.
import {
  alternativesOf,
  dsZoneOf,
  type Interval,
  intervalOfDate,
  intervalsOfInputs,
  parseDate,
  timetableIn,
  type ZonedInterval,
} from "@millrace/core/engine";
import { DAY_MS } from "../iso-time.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { listRunsDuring } from "../store/queries/runs-by-time.ts";
import type { DagRow, Db, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import { readHeldAround } from "./asset-updates.ts";
import { usualZoneOf } from "./usual-zone.ts";

/** A date as the user wrote it. `field` names it in errors. */
export interface TypedDate {
  readonly text: string;
  readonly field: string;
}

/** The day, or for a date with a time an empty span. */
interface DagDate extends ZonedInterval {
  /** Where each run has a zone of its own, this gives the date in any zone. Null is the DAG's own. */
  readonly inZone?: (timezone: string | null) => Interval;
}

/** Without an offset a date is in the DAG's zone, or in that of its runs or inputs for the date. */
export async function dateIn(reader: Reader, dag: DagRow, typed: TypedDate): Promise<DagDate> {
  const { timetable } = (await reader.version(dag.version)).manifest;
  const inZone = (timezone: string | null): Interval =>
    parseDate(typed.text, timetableIn(timetable, timezone), typed.field);
  const own = { ...inZone(null), timezone: dsZoneOf(timetable) };
  if (!timetable.followsInputs) return own;

  const date = { ...own, inZone };
  const [run] = await runsOfDate(reader.db, dag.dag_id, date);
  const usual = await usualZoneOf(reader, dag);
  const timezone = run
    ? (run.timezone ?? own.timezone)
    : ((await intervalOfInputs(reader, dag, { ...date, timezone: usual }))?.timezone ?? usual);
  return { ...inZone(timezone), timezone, inZone };
}

/** Gives the interval that a new run for the date gets. */
export async function intervalAt(
  reader: Reader,
  dag: DagRow,
  date: DagDate,
): Promise<ZonedInterval> {
  const { timetable } = (await reader.version(dag.version)).manifest;
  const { timezone } = date;
  const interval =
    (await intervalOfInputs(reader, dag, date)) ??
    intervalOfDate(timetableIn(timetable, timezone), date, cursorOf(dag));
  return timetable.followsInputs
    ? { timezone, ...interval }
    : { start: interval.start, end: interval.end };
}

export async function intervalIn(
  reader: Reader,
  dag: DagRow,
  date: TypedDate,
): Promise<ZonedInterval> {
  return intervalAt(reader, dag, await dateIn(reader, dag, date));
}

async function intervalOfInputs(
  reader: Reader,
  dag: DagRow,
  date: DagDate,
): Promise<ZonedInterval | undefined> {
  const { timetable, behaviours } = (await reader.version(dag.version)).manifest;
  if (timetable.schedule.kind !== "assets" || behaviours.assetRuns !== "perInterval")
    return undefined;
  const alternatives = alternativesOf(timetable.schedule.condition);
  const uris = [...new Set(alternatives.flat())];
  const held = await readHeldAround(reader.db, uris, [nonEmpty(inAnyZone(date))]);
  const intervals = alternatives
    .flatMap((inputs) => intervalsOfInputs(inputs, held))
    .map(({ start, end, timezone }) => ({ start, end, timezone: timezone ?? date.timezone }));
  return namedBy(date, intervals)[0];
}

function nonEmpty({ start, end }: Interval): Interval {
  return { start, end: Math.max(end, start + 1) };
}

/** All the time that the date may stand for. */
function inAnyZone(date: DagDate): Interval {
  if (!date.inZone) return date;
  const { start, end } = date.inZone("UTC");
  return { start: start - DAY_MS, end: end + DAY_MS };
}

/** Picks those that start within the date, or else those that contain all of it. */
function namedBy<Each extends ZonedInterval>(date: DagDate, all: readonly Each[]): Each[] {
  const dated = all.map((each) => ({
    each,
    span: nonEmpty(date.inZone?.(each.timezone ?? null) ?? date),
  }));
  const starting = dated.filter(
    ({ each, span }) => each.start >= span.start && each.start < span.end,
  );
  const containing = dated.filter(
    ({ each, span }) => each.start <= span.start && each.end >= span.end,
  );
  return (starting.length > 0 ? starting : containing).map(({ each }) => each);
}

/** Lists the runs that a date may stand for, the likeliest first. */
export async function runsOfDate(db: Db, dagId: string, date: DagDate): Promise<RunRow[]> {
  const runs = (await listRunsDuring(db, dagId, inAnyZone(date))).map((run) => ({
    run,
    start: run.interval_start,
    end: run.interval_end,
    timezone: run.timezone,
  }));
  if (date.start === date.end)
    return runs.filter((each) => namedBy(date, [each]).length > 0).map(({ run }) => run);
  // Of a day's many intervals the first stands for it. Of runs without one, the latest does.
  const rank = ({ start, end }: Interval): number =>
    start < end ? start : Number.MAX_SAFE_INTEGER;
  return namedBy(date, runs)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ run }) => run);
}

/** Bounds on the start of a run's interval, both included. */
export interface TypedSpan {
  readonly from?: TypedDate;
  readonly to?: TypedDate;
}

/** The earliest start of a run for the date. It lies before a day in which no interval starts. */
export async function firstStartIn(reader: Reader, dag: DagRow, typed: TypedDate): Promise<number> {
  const date = await dateIn(reader, dag, typed);
  if (date.start === date.end) return date.start;
  return Math.min(date.start, (await intervalAt(reader, dag, date)).start);
}

/** The latest start of a run for the date. */
export async function lastStartIn(reader: Reader, dag: DagRow, typed: TypedDate): Promise<number> {
  const { start, end } = await dateIn(reader, dag, typed);
  return Math.max(start, end - 1);
}

export async function spanIn(
  reader: Reader,
  dag: DagRow,
  { from, to }: TypedSpan,
): Promise<Record<"from" | "to", number | undefined>> {
  return {
    from: from && (await firstStartIn(reader, dag, from)),
    to: to && (await lastStartIn(reader, dag, to)),
  };
}
