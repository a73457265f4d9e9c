import assert from "node:assert/strict";
import { openStore } from "../harness/database.ts";
import { firstLookTaken, seedHistory, TASKS_PER_SEEDED_RUN } from "../harness/history.ts";
import { createProject, type Project, startScheduler } from "../harness/project.ts";
import { chain, filesOf, timeWorkload } from "../harness/workloads.ts";
import type { Measurement } from "../measurement.ts";

export const history: Measurement = {
  name: "history",
  summary: "Hop time with 1,000 DAGs and a million stored task instances",
  kind: "long",
  async run(context) {
    // Enough runs to span several of the scheduler's looks at the DAG files.
    const hops = chain(context.sized(100, 5));
    const size = { dags: context.sized(1000), runsPerDag: 100 };
    const empty = createProject(context, filesOf(hops));
    const full = createProject(context, filesOf(hops));
    await seedHistory(context, full, size);

    async function hopMs(project: Project): Promise<number> {
      const scheduler = await startScheduler(project);
      const query = openStore(context, project);
      await firstLookTaken(query);
      const ms = await timeWorkload(project, query, hops);
      await scheduler.stop();
      assert.doesNotMatch(
        scheduler.output(),
        /seeded_/,
        "A seeded DAG ran during the measurement.",
      );
      return ms / hops.tasks;
    }
    const emptyMs = await hopMs(empty);
    const fullMs = await hopMs(full);
    const instances = size.dags * size.runsPerDag * TASKS_PER_SEEDED_RUN;
    return [
      { label: "hop, empty store", value: emptyMs, unit: "ms" },
      { label: `hop, ${size.dags} DAGs and ${instances} instances`, value: fullMs, unit: "ms" },
      {
        label: "full against empty",
        value: fullMs / emptyMs,
        unit: "times",
        target: { atMost: 1.5 },
      },
    ];
  },
};
