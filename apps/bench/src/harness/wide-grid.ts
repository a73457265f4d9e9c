import type { Context } from "../measurement.ts";
import { openStore } from "./database.ts";
import { copyRows } from "./history.ts";
import type { Project } from "./project.ts";

export const WIDE = { dagId: "wide", tasks: 200, runs: 100 } as const;

/** Adds a DAG whose grid is full, with runs that are copies of one real run. Call it before a scheduler starts. */
export async function seedWideGrid(context: Context, project: Project): Promise<void> {
  project.write(
    "dags/wide.ts",
    `import { defineDag } from "@millrace/core";
    export default defineDag({ id: "${WIDE.dagId}" }, (dag) => {
      for (let step = 0; step < ${WIDE.tasks}; step++) dag.task("step_" + step, {}, () => {});
    });`,
  );
  await project.run("dags", "test", WIDE.dagId);
  const query = openStore(context, project);
  const [model] = await query(`select id from run where dag_id = '${WIDE.dagId}'`);
  const copies = Array.from({ length: WIDE.runs - 1 }, (_, index) => `(${index + 1})`);
  await copyRows(
    query,
    "run",
    `cross join (values ${copies.join()}) as copy where model.id = ${model?.id}`,
    {
      run_id: "'copy_' || copy.column1",
      run_after: "model.run_after - copy.column1 * 3600000",
    },
  );
  await copyRows(
    query,
    "task_instance",
    `cross join run where model.run = ${model?.id} and run.id > ${model?.id}`,
    {
      run: "run.id",
      // A grid all in one state would be the easiest to draw.
      state: "case when (model.id * 7 + run.id * 13) % 37 = 0 then 'failed' else model.state end",
    },
  );
}
