import type { PlainAssetUpdate } from "../attempt/protocol.ts";
import type { Asset } from "../dag/asset.ts";
import { refusal } from "../errors.ts";
import {
  alternativesOf,
  describeCondition,
  unmetPart,
  urisOf,
} from "../schedule/asset-condition.ts";
import {
  describeMissing,
  intervalsAfterUpdate,
  planAssetRuns,
} from "../schedule/asset-intervals.ts";
import { parseDate } from "../schedule/dates.ts";
import { overlaps } from "../schedule/spans.ts";
import type { Interval, LocalTime, Timetable } from "../schedule/types.ts";

/** An update for a day, for an interval, or with neither. */
export type TestAssetUpdate = { readonly asset: Asset } & (
  | { readonly date?: LocalTime; readonly start?: never; readonly end?: never }
  | { readonly date?: never; readonly start: LocalTime; readonly end: LocalTime }
);

/** Gives the first run that the scheduler would make of these updates, and throws if it would make none. */
export function runOfUpdates(
  timetable: Timetable,
  given: readonly TestAssetUpdate[],
  now: number,
): { interval: Interval; updates: PlainAssetUpdate[] } {
  const { schedule } = timetable;
  const inputs = schedule.kind === "assets" ? urisOf(schedule.condition) : [];
  const stranger = given.find(({ asset }) => !inputs.includes(asset?.uri));
  if (stranger || schedule.kind !== "assets") {
    throw refusal(
      "test/unknown-asset",
      `The DAG is not scheduled on ${stranger?.asset?.uri ?? "assets"}.`,
      "List only assets of its schedule in `assetUpdates`, each as { asset }.",
    );
  }
  const all = given.map((update, event) => ({
    ...spanOf(timetable, update, now),
    uri: update.asset.uri,
    event,
  }));
  const timed = all.filter(({ start, end }) => start < end);
  const untimed = all.filter(({ start, end }) => start === end);
  const plain = (used: typeof all): PlainAssetUpdate[] =>
    used.map(({ uri, start, end }) => ({
      uri,
      ...(start < end ? { start, end } : { start: null, end: null }),
      at: now,
      source: null,
    }));
  const unmet = unmetPart(schedule.condition, new Set(untimed.map(({ uri }) => uri)));
  if (!unmet) return { interval: { start: now, end: now }, updates: plain(untimed) };

  const held = new Map<string, Interval[]>();
  for (const update of timed) {
    const before = held.get(update.uri) ?? [];
    held.set(update.uri, intervalsAfterUpdate(before, update, "post") ?? before);
  }
  const excusedUntil = new Map(untimed.map(({ uri }) => [uri, Infinity]));
  const alternatives = alternativesOf(schedule.condition);
  const {
    ready: [first],
    incomplete,
  } = planAssetRuns({ alternatives, held, excusedUntil }, timed);
  if (!first) {
    throw refusal(
      "test/assets-missing",
      `The DAG would not run. It waits for ${describeMissing(incomplete) || `an update of ${describeCondition(unmet)}`}.`,
      "Add what is missing to `assetUpdates`.",
    );
  }
  const used = all.filter((update) =>
    update.start < update.end ? overlaps(update, first) : first.inputs.includes(update.uri),
  );
  return { interval: first, updates: plain(used) };
}

function spanOf(
  timetable: Timetable,
  { date, start, end }: TestAssetUpdate,
  now: number,
): Interval {
  if (date === undefined && start === undefined && end === undefined)
    return { start: now, end: now };
  const span =
    date === undefined
      ? {
          start: parseDate(start as string, timetable, "start").start,
          end: parseDate(end as string, timetable, "end").start,
        }
      : parseDate(date, timetable, "date");
  if (span.start < span.end) return span;
  throw refusal(
    "asset/invalid-interval",
    "An update in `assetUpdates` covers no time.",
    "Give a date without a time, or a start and a later end.",
  );
}
