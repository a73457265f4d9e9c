import assert from "node:assert/strict";
import { openStore } from "../harness/database.ts";
import { firstLookTaken, seededDagId, seedHistory } from "../harness/history.ts";
import { createProject, startStandalone } from "../harness/project.ts";
import { elapsedMs, percentile, repeat } from "../harness/timing.ts";
import { seedWideGrid, WIDE } from "../harness/wide-grid.ts";
import type { Figure, Measurement } from "../measurement.ts";

interface Reply {
  readonly total_entries: number;
  readonly runs?: readonly { cells: string }[];
}

export const pageCalls: Measurement = {
  name: "page-calls",
  summary: "The home and grid calls, with 1,000 DAGs and a million stored task instances",
  kind: "long",
  async run(context) {
    const dags = context.sized(1000);
    const project = createProject(context, {});
    await seedHistory(context, project, { dags, runsPerDag: 100 });
    await seedWideGrid(context, project);
    const { url } = await startStandalone(project);
    const headers = {
      authorization: `Bearer ${(await project.run("tokens", "create", "admin", "bench")).trim()}`,
    };
    await firstLookTaken(openStore(context, project));

    async function time(
      label: string,
      pathOf: (round: number) => string,
      check: (reply: Reply) => void,
    ): Promise<Figure> {
      const times = await repeat(context.sized(100, 20), (round) =>
        elapsedMs(async () =>
          check(
            (await (await fetch(`${url}/api/ui/${pathOf(round)}`, { headers })).json()) as Reply,
          ),
        ),
      );
      return {
        label: `${label}, 95th percentile`,
        value: percentile(times, 0.95),
        unit: "ms",
        target: { atMost: 100 },
      };
    }
    const hasCells = (count: number) => (reply: Reply) =>
      assert.equal(
        reply.runs
          ?.map(({ cells }) => cells)
          .join("")
          .replaceAll("-", "").length,
        count,
      );
    return [
      await time(
        "home",
        (round) => `home?limit=50&offset=${(round * 50) % dags}`,
        (reply) => assert.equal(reply.total_entries, dags + 1),
      ),
      await time(
        "grid of 10 tasks by 100 runs",
        (round) => `dags/${seededDagId(round % dags)}/grid?limit=100`,
        hasCells(1000),
      ),
      await time(
        `grid of ${WIDE.tasks} tasks by ${WIDE.runs} runs`,
        () => `dags/${WIDE.dagId}/grid?limit=${WIDE.runs}`,
        hasCells(WIDE.tasks * WIDE.runs),
      ),
    ];
  },
};
