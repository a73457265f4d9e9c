// What a date that a user wrote means for one DAG. A bare date is the run whose `ds` it is.
import {
  alternativesOf,
  type AssetCondition,
  type Interval,
  intervalOfDate,
  intervalsOfInputs,
  parseDate,
} from "@millrace/core/engine";
import { cursorOf } from "../store/queries/dags.ts";
import { listRunsDuring } from "../store/queries/runs-by-time.ts";
import type { DagRow, Db, RunRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import { readHeldAround } from "./asset-updates.ts";

/** A date as the user wrote it. `field` names it in errors. */
export interface TypedDate {
  readonly text: string;
  readonly field: string;
}

/** Gives the day, or for a date with a time an empty span. Without an offset it is in the DAG's zone. */
export async function dateIn(reader: Reader, dag: DagRow, date: TypedDate): Promise<Interval> {
  return parseDate(date.text, (await reader.version(dag.version)).manifest.timetable, date.field);
}

/** Gives the interval that a new run for the date gets. */
export async function intervalAt(reader: Reader, dag: DagRow, date: Interval): Promise<Interval> {
  const { timetable, behaviours } = (await reader.version(dag.version)).manifest;
  const { schedule } = timetable;
  const ofInputs =
    schedule.kind === "assets" &&
    behaviours.assetRuns === "perInterval" &&
    (await intervalOfInputs(reader.db, schedule.condition, date));
  return ofInputs || intervalOfDate(timetable, date, cursorOf(dag));
}

export async function intervalIn(reader: Reader, dag: DagRow, date: TypedDate): Promise<Interval> {
  return intervalAt(reader, dag, await dateIn(reader, dag, date));
}

async function intervalOfInputs(
  db: Db,
  condition: AssetCondition,
  { start, end }: Interval,
): Promise<Interval | undefined> {
  const alternatives = alternativesOf(condition);
  const span = { start, end: Math.max(end, start + 1) };
  const held = await readHeldAround(db, [...new Set(alternatives.flat())], [span]);
  const [found] = namedBy(
    span,
    alternatives.flatMap((inputs) => intervalsOfInputs(inputs, held)),
  );
  return found && { start: found.start, end: found.end };
}

/** Picks those that start within the date, or else those that contain all of it. */
function namedBy<Each extends Interval>(date: Interval, all: readonly Each[]): Each[] {
  const starting = all.filter(({ start }) => start >= date.start && start < date.end);
  return starting.length > 0
    ? starting
    : all.filter(({ start, end }) => start <= date.start && end >= date.end);
}

/** Lists the runs that a date may stand for, the likeliest first. */
export async function runsOfDate(db: Db, dagId: string, date: Interval): Promise<RunRow[]> {
  const runs = await listRunsDuring(db, dagId, date);
  if (date.start === date.end) return runs;
  // Of a day's many intervals the first stands for it. Of runs without one, the latest does.
  const rank = ({ start, end }: Interval): number => (start < end ? start : date.end);
  return namedBy(
    date,
    runs.map((run) => ({ run, start: run.interval_start, end: run.interval_end })),
  )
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
