import { openStore } from "../harness/database.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { filesOf, timeWorkload, wideMap } from "../harness/workloads.ts";
import type { Measurement } from "../measurement.ts";

export const map: Measurement = {
  name: "map",
  summary: "A 10,000-way map against a 1,000-way one",
  kind: "quick",
  async run(context) {
    const width = context.sized(1000, 10);
    const [narrow, wide] = [wideMap(width, 6), wideMap(10 * width, 4)];
    const project = createProject(context, filesOf(narrow, wide));
    await startScheduler(project);
    const query = openStore(context, project);
    const narrowMs = await timeWorkload(project, query, narrow);
    const wideMs = await timeWorkload(project, query, wide);
    return [
      { label: `${width} items`, value: narrowMs, unit: "ms" },
      { label: `${10 * width} items`, value: wideMs, unit: "ms" },
      {
        label: "cost of ten times the items",
        value: wideMs / narrowMs,
        unit: "times",
        target: { atMost: 12 },
      },
    ];
  },
};
