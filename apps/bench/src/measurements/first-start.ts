import assert from "node:assert/strict";
import { openStore } from "../harness/database.ts";
import { createProject, startStandalone } from "../harness/project.ts";
import { median, repeat } from "../harness/timing.ts";
import { chain, fanOut, filesOf } from "../harness/workloads.ts";
import type { Measurement } from "../measurement.ts";

export const firstStart: Measurement = {
  name: "first-start",
  summary: "`standalone` in a new project, until its health check passes",
  kind: "quick",
  async run(context) {
    const times = await repeat(context.sized(5), async () => {
      const project = createProject(context, filesOf(chain(), fanOut()));
      const began = performance.now();
      const standalone = await startStandalone(project);
      const ms = performance.now() - began;
      await standalone.stop();
      assert.equal((await openStore(context, project)("select 1 from dag")).length, 2);
      return ms;
    });
    return [
      {
        label: "launch to healthy",
        value: median(times),
        unit: "ms",
        target: { atMost: 1410 },
        versus: { key: "first-start", airflow: 8 },
      },
    ];
  },
};
