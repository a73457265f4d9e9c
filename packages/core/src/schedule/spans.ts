// Arithmetic on stretches of time. Each includes its start and not its end.
import type { Interval } from "./types.ts";

export function overlaps(a: Interval, b: Interval): boolean {
  return a.start < b.end && b.start < a.end;
}

/** Joins those that overlap or touch, and puts them in order. */
export function joinSpans(spans: readonly Interval[]): Interval[] {
  const joined: { start: number; end: number }[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** The parts of `span` that none of `others` covers, in order. */
export function gapsIn(span: Interval, others: readonly Interval[]): Interval[] {
  const gaps: Interval[] = [];
  let start = span.start;
  for (const other of joinSpans(others.filter((one) => overlaps(one, span)))) {
    if (other.start === other.end) continue;
    if (other.start > start) gaps.push({ start, end: other.start });
    start = other.end;
  }
  return start < span.end ? [...gaps, { start, end: span.end }] : gaps;
}

/** The shortest span that holds them all. */
export function hullOf(spans: readonly Interval[]): Interval {
  return {
    start: spans.reduce((least, { start }) => Math.min(least, start), Infinity),
    end: spans.reduce((most, { end }) => Math.max(most, end), -Infinity),
  };
}

/** Such as "2024-05-03T00:00:00Z to 2024-05-04T00:00:00Z". Past the third, spans are only counted. */
export function describeSpans(spans: readonly Interval[]): string {
  const iso = (time: number): string => new Date(time).toISOString().replace(".000", "");
  const shown = spans
    .slice(0, 3)
    .map(({ start, end }) => (start === end ? iso(start) : `${iso(start)} to ${iso(end)}`));
  return [...shown, ...(spans.length > 3 ? [`${spans.length - 3} more`] : [])].join(" and ");
}
