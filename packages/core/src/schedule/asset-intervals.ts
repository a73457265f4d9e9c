// The rule by which asset updates become runs: one for each interval of the coarsest input, once
// every input holds all of it.
import { describeSpans, gapsIn, joinSpans, overlaps } from "./spans.ts";
import type { Interval, ZonedInterval } from "./types.ts";

/** Time that an update has changed, and for which the DAG has had no run since. */
export interface WaitingUpdate extends Interval {
  readonly uri: string;
  /** Later updates have higher numbers. */
  readonly event: number;
}

export interface AssetInputs {
  /** The sets of assets that each meet the DAG's condition. */
  readonly alternatives: readonly (readonly string[])[];
  /** Each asset's intervals, in order: at least those that overlap one which overlaps an update. */
  readonly held: ReadonlyMap<string, readonly ZonedInterval[]>;
  /** An asset that was updated with no interval need not hold the time of updates up to this number. */
  readonly excusedUntil: ReadonlyMap<string, number>;
}

export interface InputInterval extends ZonedInterval {
  readonly inputs: readonly string[];
  /** The inputs that do not hold all of it yet. */
  readonly missing: readonly { readonly uri: string; readonly gaps: readonly Interval[] }[];
}

/** Days and months vary this much, so a smaller difference leaves the first input in the lead. */
const COARSER_BY = 1.125;

/**
 * How an update changes an asset's intervals, of which `held` has at least those that it overlaps. A
 * correction of held time changes none, and gives null. Any other update is a new interval, and takes
 * its time from its neighbours.
 */
export function intervalsAfterUpdate(
  held: readonly ZonedInterval[],
  update: ZonedInterval,
  by: "task" | "post",
): ZonedInterval[] | null {
  // A task's schedule knows the intervals, so one wide post or merged run does not set them for good.
  // It knows their zone too.
  const redefines =
    by === "task" &&
    held.some(
      (other) =>
        gapsIn(update, [other]).length === 0 &&
        (gapsIn(other, [update]).length > 0 || other.timezone !== update.timezone),
    );
  if (!redefines && gapsIn(update, held).length === 0) return null;
  const { start, end, timezone } = update;
  const rest = held.flatMap((interval) =>
    gapsIn(interval, [update]).map((gap) => ({ ...interval, ...gap })),
  );
  return [...rest, { start, end, timezone }].sort((a, b) => a.start - b.start);
}

/** Divides the time that any of the inputs holds. Each moment goes to the coarsest interval over it. */
export function intervalsOfInputs(
  inputs: readonly string[],
  held: AssetInputs["held"],
): InputInterval[] {
  const lists = inputs.map((uri) => ({ uri, intervals: held.get(uri) ?? [], next: 0 }));
  const bounds = [
    ...new Set(
      lists.flatMap(({ intervals }) => intervals.flatMap(({ start, end }) => [start, end])),
    ),
  ].sort((a, b) => a - b);
  const found: { start: number; end: number; of: ZonedInterval; gaps: Map<string, Interval[]> }[] =
    [];

  for (const [index, end] of bounds.slice(1).entries()) {
    const start = bounds[index] as number;
    const lacking: string[] = [];
    let coarsest: ZonedInterval | undefined;
    for (const list of lists) {
      while ((list.intervals[list.next]?.end ?? Infinity) <= start) list.next++;
      const over = list.intervals[list.next];
      if (!over || over.start > start) lacking.push(list.uri);
      else if (!coarsest || over.end - over.start > (coarsest.end - coarsest.start) * COARSER_BY)
        coarsest = over;
    }
    if (!coarsest) continue;
    let last = found.at(-1);
    if (last?.of === coarsest) last.end = end;
    else found.push((last = { start, end, of: coarsest, gaps: new Map() }));
    for (const uri of lacking) {
      if (!last.gaps.has(uri)) last.gaps.set(uri, []);
      last.gaps.get(uri)?.push({ start, end });
    }
  }
  return found.map(({ start, end, of, gaps }) => ({
    start,
    end,
    timezone: of.timezone,
    inputs,
    missing: [...gaps].map(([uri, spans]) => ({ uri, gaps: joinSpans(spans) })),
  }));
}

export interface AssetPlan<Update> {
  /** Each of these gets a run. They are in order. */
  readonly ready: readonly InputInterval[];
  /** The updates touch these intervals too, but an input is missing. */
  readonly incomplete: readonly InputInterval[];
  /** No part of these updates can have a run until another update comes. */
  readonly blocked: readonly Update[];
}

export function planAssetRuns<Update extends WaitingUpdate>(
  { alternatives, held, excusedUntil }: AssetInputs,
  updates: readonly Update[],
): AssetPlan<Update> {
  const ready: InputInterval[] = [];
  const incomplete: InputInterval[] = [];
  const isOpen = (update: Interval, interval: Interval): boolean =>
    overlaps(update, interval) && gapsIn(update, ready).some((gap) => overlaps(gap, interval));

  for (const inputs of alternatives) {
    const own = updates.filter(({ uri }) => inputs.includes(uri));
    if (own.length === 0) continue;
    for (const interval of intervalsOfInputs(inputs, held)) {
      const touching = own.filter((update) => isOpen(update, interval));
      if (touching.length === 0) continue;
      const newest = Math.max(...touching.map(({ event }) => event));
      const missing = interval.missing.filter(({ uri }) => (excusedUntil.get(uri) ?? -1) < newest);
      (missing.length === 0 ? ready : incomplete).push({ ...interval, missing });
    }
  }
  return {
    ready: ready.sort((a, b) => a.start - b.start),
    incomplete: incomplete.filter((interval) => gapsIn(interval, ready).length > 0),
    blocked: updates.filter((update) => !ready.some((interval) => overlaps(interval, update))),
  };
}

/** Completes "It waits for": "a to hold SPAN, and for b to hold SPAN, or else for c to hold SPAN". */
export function describeMissing(incomplete: readonly InputInterval[]): string {
  const ofAlternative = (inputs: readonly string[]): string => {
    const missing = incomplete.flatMap((each) => (each.inputs === inputs ? each.missing : []));
    const gapsOf = (uri: string): Interval[] =>
      joinSpans(missing.flatMap((input) => (input.uri === uri ? input.gaps : [])));
    return [...new Set(missing.map(({ uri }) => uri))]
      .map((uri) => `${uri} to hold ${describeSpans(gapsOf(uri))}`)
      .join(", and for ");
  };
  return [...new Set(incomplete.map(({ inputs }) => inputs))]
    .map(ofAlternative)
    .join(", or else for ");
}
