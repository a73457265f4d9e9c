import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../harness/database.ts";
import { cpuMs, needProcessFigures, processTree, pssMb } from "../harness/process-tree.ts";
import { createProject, startStandalone } from "../harness/project.ts";
import { chain, fanOut, filesOf, timeWorkload } from "../harness/workloads.ts";
import type { Measurement } from "../measurement.ts";

export const idle: Measurement = {
  name: "idle",
  summary: "Memory and CPU of all processes of an idle `standalone`",
  kind: "quick",
  async run(context) {
    needProcessFigures();
    const workloads = [chain(2), fanOut(2)];
    const project = createProject(context, filesOf(...workloads));
    const { pid } = await startStandalone(project);

    // The same waits as for Airflow.
    async function watch(): Promise<{ mb: number; percent: number }> {
      await sleep(context.sized(5000));
      const before = cpuMs(processTree(pid));
      const began = performance.now();
      await sleep(context.sized(15_000));
      const pids = processTree(pid);
      return {
        percent: (100 * (cpuMs(pids) - before)) / (performance.now() - began),
        mb: pssMb(pids),
      };
    }
    const fresh = await watch();
    const query = openStore(context, project);
    for (const work of workloads) await timeWorkload(project, query, work);
    const afterWork = await watch();
    return [
      {
        label: "memory (PSS)",
        value: fresh.mb,
        unit: "MB",
        target: { atMost: 165 },
        versus: { key: "idle-memory", airflow: 3 },
      },
      { label: "CPU", value: fresh.percent, unit: "%", target: { atMost: 0.5 } },
      { label: "memory soon after work", value: afterWork.mb, unit: "MB" },
      { label: "CPU soon after work", value: afterWork.percent, unit: "%" },
    ];
  },
};
