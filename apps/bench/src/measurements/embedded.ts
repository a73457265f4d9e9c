import { openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { chain, fanOut, filesOf, timeWorkload } from "../harness/workloads.ts";
import type { Measurement } from "../measurement.ts";

export const embedded: Measurement = {
  name: "embedded",
  summary: "A 20-task chain and a 100-task fan-out, under a scheduler on SQLite",
  kind: "quick",
  async run(context) {
    const [hops, leaves] = [chain(), fanOut()];
    const project = createProject(context, filesOf(hops, leaves));
    await startScheduler(project);
    const query = openStore(context, project);
    return [
      {
        label: "chain, per hop",
        value: (await timeWorkload(project, query, hops)) / hops.tasks,
        unit: "ms",
        target: { atMost: 6.8 },
        versus: { key: "hop", airflow: 150, temporal: 15 },
      },
      {
        label: "fan-out",
        value: (1000 * leaves.tasks) / (await timeWorkload(project, query, leaves)),
        unit: "tasks/s",
        target: { atLeast: 730 },
        versus: { key: "fan-out", airflow: 100, temporal: 5 },
      },
    ];
  },
};
