import { describeSchedule } from "@millrace/core/engine";
import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import { recentRuns } from "../../store/queries/overview.ts";
import { pageOf } from "../../store/queries/paging.ts";
import { type DagOverview, readOverview } from "../../views/overview.ts";
import { endpoint } from "../endpoint.ts";
import { id, listOf, maybeText, maybeTime, paging, time } from "../fields.ts";
import { briefRunShape, showBriefRun } from "../run-shapes.ts";

const RECENT_RUNS = 12;
const NAMED_IN_SUMMARY = 3;

const concerns = ["failing", "late", "running"] as const;

const summaryShape = z.object({
  count: z.number(),
  newest: z.array(z.object({ dag_id: z.string(), dag_run_id: maybeText, since: time })),
});

function summarise(
  dags: readonly DagOverview[],
  concern: (typeof concerns)[number],
): z.output<typeof summaryShape> {
  const signs = dags.flatMap(({ dag_id, [concern]: sign }) => (sign ? { dag_id, ...sign } : []));
  const newest = signs.sort((a, b) => b.since - a.since).slice(0, NAMED_IN_SUMMARY);
  return {
    count: signs.length,
    newest: newest.map(({ dag_id, runId, since }) => ({
      dag_id,
      dag_run_id: runId,
      since: isoTime(since),
    })),
  };
}

export const homeEndpoints = [
  endpoint(
    "GET /api/ui/home",
    {
      summary: "What is failing, late or running, and a page of DAGs with their recent runs",
      role: "viewer",
      query: z.object({
        ...paging,
        search: id.default(""),
        tag: id.optional(),
        show: z.enum(["all", "active", "paused", "removed", ...concerns]).default("all"),
      }),
      reply: listOf(
        "dags",
        z.object({
          dag_id: z.string(),
          description: maybeText,
          tags: z.array(z.string()),
          status: z.enum(["active", "broken", "missing"]),
          is_paused: z.boolean(),
          has_schedule: z.boolean(),
          schedule: z.string(),
          next_run: maybeTime,
          recent_runs: z.array(briefRunShape).describe("Oldest first"),
        }),
      ).extend({ tags: z.array(z.string()), summary: z.record(z.enum(concerns), summaryShape) }),
    },
    async ({ runner, store, query }) => {
      const { show, tag } = query;
      const { mask } = (await runner.vault.secrets()).masker;
      const words = query.search.toLowerCase().split(/\s+/).filter(Boolean);
      const isShown = (dag: DagOverview): boolean => {
        if (show === "failing" || show === "late" || show === "running")
          return dag[show] !== undefined;
        if ((dag.status === "missing") !== (show === "removed")) return false;
        return show === "active" ? !dag.is_paused : show !== "paused" || dag.is_paused === 1;
      };

      const all = await readOverview(store.db, await store.now());
      const tags = new Set<string>();
      const found: DagOverview[] = [];
      for (const dag of all) {
        const { manifest } = await store.version(dag.version);
        if (dag.status !== "missing") for (const each of manifest.tags) tags.add(each);
        if (!isShown(dag) || (tag !== undefined && !manifest.tags.includes(tag))) continue;
        const about = [dag.dag_id, ...manifest.tags, ...manifest.owners].join(" ").toLowerCase();
        if (words.every((word) => about.includes(word))) found.push(dag);
      }

      // The databases sort capitals differently, and people do not sort them apart at all.
      found.sort((a, b) => (a.dag_id.toLowerCase() < b.dag_id.toLowerCase() ? -1 : 1));
      const { items, total } = pageOf(found, query);
      const dags = items.map(async ({ dag_id, version, status, is_paused, next_end }) => {
        const { description, tags, timetable } = (await store.version(version)).manifest;
        return {
          dag_id,
          description: description && mask(description),
          tags,
          status,
          is_paused: is_paused === 1,
          has_schedule: timetable.schedule.kind !== "none",
          schedule: mask(await describeSchedule(timetable)),
          next_run: isoTime(next_end),
          recent_runs: (await recentRuns(store.db, dag_id, RECENT_RUNS))
            .reverse()
            .map(showBriefRun),
        };
      });
      return {
        dags: await Promise.all(dags),
        total_entries: total,
        tags: [...tags].sort(),
        summary: {
          failing: summarise(all, "failing"),
          late: summarise(all, "late"),
          running: summarise(all, "running"),
        },
      };
    },
  ),
];
