import { intervalForTrigger, parseInstant, type RunState } from "@millrace/core/engine";
import { DAY_MS } from "../iso-time.ts";
import { requireDag } from "../runs/lookup.ts";
import { previewBackfill } from "../runs/preview-backfill.ts";
import { listClaims } from "../store/queries/claims.ts";
import { cursorOf } from "../store/queries/dags.ts";
import { listRuns } from "../store/queries/history.ts";
import { defineView } from "./view.ts";

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/**
 * Counts, for each day of a month such as "2024-03", the states of the intervals that start on it.
 * A run counts on its own day, whatever the schedule has become since.
 */
export const viewCalendar = defineView(async ({ store }, dagId: string, month: string) => {
  const dag = await requireDag(store.db, dagId);
  const { timetable } = (await store.version(dag.version)).manifest;
  const now = await store.now();
  const midnight = (at: number): number => parseInstant(dayOf(at), timetable.timezone, "The day");
  const first = Date.parse(month);
  /** What the present schedule makes of the time so far, by the start of each part. */
  const planned = new Map<number, RunState | "gap">();
  const days: Record<string, Record<string, number>> = {};
  for (let at = first; dayOf(at).startsWith(month); at += DAY_MS) {
    const [from, to] = [midnight(at), midnight(at + DAY_MS) - 1];
    // An interval that began in the month before may have a gap in this one.
    const since =
      at === first ? intervalForTrigger(timetable, now, from, cursorOf(dag)).start : from;
    const span = { from: Math.min(since, from), to, reprocess: "none" } as const;
    for (const { start, state } of await previewBackfill(store, dag, span, now))
      planned.set(start, state ?? "gap");
    for (const { start, state } of await listClaims(store.db, dagId, from, to))
      if (!planned.has(start)) planned.set(start, state);
    for (const run of await listRuns(store.db, { dagId, from, to, states: ["cancelled"] }))
      if (planned.get(run.interval_start) === "gap") planned.set(run.interval_start, "cancelled");

    for (const [start, state] of planned) {
      if (start > to) continue;
      planned.delete(start);
      if (start < from) continue;
      const counts = (days[dayOf(at)] ??= {});
      counts[state] = (counts[state] ?? 0) + 1;
    }
    // A dense schedule takes a while, and the scheduler may share this process.
    await new Promise(setImmediate);
  }
  return days;
});
