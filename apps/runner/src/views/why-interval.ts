// Says why a date has no run, where the schedule knows.
import {
  type DagManifest,
  describeSpans,
  type Interval,
  isWithinDates,
  nextInterval,
  scheduledIntervalOf,
} from "@millrace/core/engine";
import { intervalAt } from "../runs/run-dates.ts";
import { listClaims } from "../store/queries/claims.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { firstOpenRun } from "../store/queries/runs.ts";
import type { DagRow } from "../store/schema/tables.ts";
import type { Reader } from "../store/store.ts";
import { atTime, pausedReason, type Reason } from "./reasons.ts";
import { whyAssets } from "./why-assets.ts";

/** "due" means that only what holds back the whole DAG can explain it. */
export async function whyNoRun(
  reader: Reader,
  dag: DagRow,
  date: Interval,
  now: number,
): Promise<Reason | "due" | undefined> {
  const { manifest } = await reader.version(dag.version);
  const { schedule } = manifest.timetable;
  if (schedule.kind === "none" || schedule.kind === "once") return undefined;
  const isOnAssets = schedule.kind === "assets";
  const interval = isOnAssets
    ? await intervalAt(reader, dag, date)
    : scheduledIntervalOf(manifest.timetable, date, cursorOf(dag));
  const span = isOnAssets && interval.start === interval.end ? date : interval;
  const subject = `The interval from ${describeSpans([span])}`;
  const claim = (await listClaims(reader.db, dag.dag_id, span.start, span.start)).at(-1);
  if (!isOnAssets && claim?.run === null && (claim.end > span.start || claim.start === span.start))
    return {
      kind: "cleaned",
      text: `${subject} had a run that ended as ${claim.state}, and has been cleaned away.`,
    };
  if (!isWithinDates(manifest.timetable, span))
    return {
      kind: "outside-schedule",
      text: `${subject} lies outside the DAG's startDate and endDate.`,
    };

  const reason =
    schedule.kind === "assets"
      ? await whyAssets(reader.db, manifest, schedule.condition, span)
      : whyNotDue(subject, dag, manifest, interval, now);
  if (reason) return reason;
  if (dag.is_paused) return pausedReason(`${subject} has no run, since its DAG`, dag.dag_id);
  const open = await firstOpenRun(reader.db, dag.dag_id);
  if (!open || (!isOnAssets && !manifest.timetable.catchup)) return "due";
  const at = describeSpans([{ start: open.interval_start, end: open.interval_start }]);
  return {
    kind: "catching-up",
    text: `${subject} is due, and waits behind a catch-up that has reached ${at}. Earlier intervals go first, ${manifest.maxActiveRuns} at a time (maxActiveRuns)`,
    remedy: { words: "see what they wait for with", command: `millrace why ${dag.dag_id}` },
  };
}

function whyNotDue(
  subject: string,
  dag: DagRow,
  { timetable }: DagManifest,
  interval: Interval,
  now: number,
): Reason | undefined {
  if (interval.end > now)
    return {
      kind: "not-due",
      text: `${subject} is not yet due: its run starts when it ends, at ${atTime(interval.end, now)}.`,
    };
  if (interval.end > (nextInterval(timetable, cursorOf(dag), now)?.start ?? Infinity))
    return undefined;
  const start = atTime(interval.start, Infinity);
  return {
    kind: "passed-over",
    text: `${subject} has no run, and the schedule has gone past it`,
    remedy: {
      words: "run it with",
      command: `millrace backfill create --dag-id ${dag.dag_id} --from-date ${start} --to-date ${start}`,
    },
  };
}
