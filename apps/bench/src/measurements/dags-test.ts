import assert from "node:assert/strict";
import { openStore } from "../harness/database.ts";
import { createProject } from "../harness/project.ts";
import { elapsedMs, median, repeat } from "../harness/timing.ts";
import type { Measurement } from "../measurement.ts";

const TWO_TASKS = `import { bash, defineDag, sh } from "@millrace/core";
export default defineDag({ id: "two" }, (dag) => {
  dag.chain(dag.add("echo", bash, { command: sh\`echo hello\` }), dag.task("noop", {}, () => {}));
});`;

export const dagsTest: Measurement = {
  name: "dags-test",
  summary: "`dags test` on a shell echo and a function",
  kind: "quick",
  async run(context) {
    const project = createProject(context, { "dags/two.ts": TWO_TASKS });
    const times = await repeat(context.sized(7), () =>
      elapsedMs(async () => assert.match(await project.run("dags", "test", "two"), /hello/)),
    );
    const query = openStore(context, project);
    const [tries] = await query("select count(*) as count from task_try where state = 'success'");
    assert.equal(tries?.count, 2 * times.length);
    return [
      {
        label: "whole command",
        value: median(times),
        unit: "ms",
        target: { atMost: 710 },
        versus: { key: "dags-test", airflow: 10 },
      },
    ];
  },
};
