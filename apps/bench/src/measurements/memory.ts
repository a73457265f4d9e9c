import { openStore } from "../harness/database.ts";
import { needProcessFigures, processTree, pssMb } from "../harness/process-tree.ts";
import { createProject, startScheduler } from "../harness/project.ts";
import { median } from "../harness/timing.ts";
import { checkedRunTimes, fanOut, filesOf, runWorkload } from "../harness/workloads.ts";
import type { Figure, Measurement } from "../measurement.ts";

export const memory: Measurement = {
  name: "memory",
  summary: "Whether memory stays flat over 100,000 tasks",
  kind: "long",
  async run(context) {
    needProcessFigures();
    const work = fanOut(context.sized(1000, 100));
    const project = createProject(context, filesOf(work));
    const { pid } = await startScheduler(project);
    const query = openStore(context, project);
    const samples: { done: number; scheduler: number; all: number }[] = [];
    await runWorkload(project, query, work, (ended) => {
      samples.push({
        done: ended / work.runs,
        scheduler: pssMb([pid]),
        all: pssMb(processTree(pid)),
      });
    });
    await checkedRunTimes(query, work);

    // The first fifth is left out: the pool and the heaps are still growing to their working size.
    const compare = (part: "scheduler" | "all", label: string): Figure[] => {
      const during = (from: number, to: number): number =>
        median(
          samples.filter(({ done }) => done >= from && done <= to).map((sample) => sample[part]),
        );
      const [early, late] = [during(0.2, 0.4), during(0.8, 1)];
      return [
        {
          label: `${label}, second fifth of ${work.runs * work.tasks} tasks`,
          value: early,
          unit: "MB",
        },
        { label: `${label}, last fifth`, value: late, unit: "MB" },
        { label: `${label}, growth`, value: late / early, unit: "times", target: { atMost: 1.1 } },
      ];
    };
    return [...compare("scheduler", "scheduler"), ...compare("all", "all processes")];
  },
};
