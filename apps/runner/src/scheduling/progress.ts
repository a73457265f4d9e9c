// How far another DAG has come with a stretch of time, for a task that waits for it.
import {
  gapsIn,
  type Interval,
  intervalsBetween,
  isFinal,
  joinSpans,
  type Progress,
  type RunState,
  scheduledIntervalOf,
  type TaskState,
  type Timetable,
} from "@millrace/core/engine";

/** A run, or what is left of one that was cleaned away. */
export interface RunOutcome extends Interval {
  readonly state: RunState;
  /** That of the task which is waited for, or of the run if there is none or it is not known. */
  readonly awaited: TaskState | RunState;
  readonly startedAt: number | null;
}

function verdictOf({ state, awaited }: RunOutcome): Progress["state"] {
  if (awaited === "success" || awaited === "skipped") return awaited;
  const mayStillRun = state === "queued" || state === "running" || state === "success";
  return mayStillRun && !isFinal(awaited as TaskState) ? "waiting" : "failed";
}

/** An instant counts as its millisecond, so that it overlaps like any span. */
function widened({ start, end }: Interval): Interval {
  return { start, end: Math.max(end, start + 1) };
}

/**
 * Where runs cover the same time, one that is under way decides, and else the one that started
 * last. `runs` are in the order in which they were made, and `last` is the DAG's cursor.
 */
export function progressOver(
  wanted: Interval,
  runs: readonly RunOutcome[],
  timetable: Timetable,
  last: Interval | null,
): Progress {
  const span = widened(wanted);
  const rank = (run: RunOutcome): number =>
    run.state !== "success" && verdictOf(run) === "waiting"
      ? Number.MAX_VALUE
      : (run.startedAt ?? 0);
  const spans: Record<Progress["state"], Interval[]> = {
    failed: [],
    waiting: [],
    success: [],
    skipped: [],
  };
  let undecided = [span];
  for (const run of runs.toSorted((a, b) => rank(a) - rank(b)).reverse()) {
    const own = widened(run);
    if (!undecided.some(({ start, end }) => start < own.end && own.start < end)) continue;
    spans[verdictOf(run)].push({ start: run.start, end: run.end });
    undecided = undecided.flatMap((gap) => gapsIn(gap, [own]));
  }
  const missing =
    runs.length === 0
      ? [wanted]
      : expectedTime(span, runs, timetable, last).flatMap((part) =>
          gapsIn(part, runs.map(widened)),
        );
  spans.waiting.push(...missing);
  const state =
    (["failed", "waiting", "success"] as const).find((each) => spans[each].length > 0) ?? "skipped";
  return { state, spans: joinSpans(spans[state]) };
}

/** The part of the span for which the DAG has runs, or will or should have them. */
function expectedTime(
  span: Interval,
  runs: readonly Interval[],
  timetable: Timetable,
  last: Interval | null,
): Interval[] {
  const { schedule, startDate, endDate } = timetable;
  if (schedule.kind !== "cron" && schedule.kind !== "every")
    return runs.some(({ start, end }) => start < end) ? [span] : [];
  if (timetable.trigger)
    return Array.from(intervalsBetween(timetable, span.start, span.end - 1, last), widened);
  const [first] =
    startDate === null ? [span] : intervalsBetween(timetable, startDate, Infinity, last);
  const final =
    endDate === null
      ? span
      : scheduledIntervalOf(timetable, { start: endDate, end: endDate }, last);
  return first
    ? [{ start: Math.max(span.start, first.start), end: Math.min(span.end, final.end) }]
    : [];
}
