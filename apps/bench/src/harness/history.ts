import assert from "node:assert/strict";
import type { Context } from "../measurement.ts";
import { openStore, type Query } from "./database.ts";
import type { Project } from "./project.ts";
import { until } from "./timing.ts";

const DAY_MS = 86_400_000;
const HOUR_MS = 3_600_000;
export const TASKS_PER_SEEDED_RUN = 10;

export const seededDagId = (index: number): string => `seeded_${String(index).padStart(4, "0")}`;

const seededDag = (id: string, hour: number): string => `import { defineDag } from "@millrace/core";
export default defineDag({ id: "${id}", schedule: "0 ${hour} * * *", pausedOnCreation: false }, (dag) => {
  dag.chain(...Array.from({ length: ${TASKS_PER_SEEDED_RUN} }, (_, step) =>
    dag.task("step_" + step, {}, (_, ctx) => ctx.log.info("Step " + step + " is done"))));
});`;

/**
 * Adds daily DAGs, a file each, with a past of successful runs, tries and logs, all copied from one
 * real run. They are switched on, and none is due for 23 hours. Call it before a scheduler starts.
 */
export async function seedHistory(
  context: Context,
  project: Project,
  { dags, runsPerDag }: { dags: number; runsPerDag: number },
): Promise<void> {
  context.say(
    `Storing ${dags} DAGs and ${dags * runsPerDag * TASKS_PER_SEEDED_RUN} task instances`,
  );
  const lastEnd = Math.floor(Date.now() / HOUR_MS) * HOUR_MS;
  for (let index = 0; index < dags; index++) {
    const id = seededDagId(index);
    project.write(`dags/seeded/${id}.ts`, seededDag(id, new Date(lastEnd).getUTCHours()));
  }
  await project.run("dags", "list");
  await project.run("dags", "test", seededDagId(0));

  const query = openStore(context, project);
  const [model] = await query(`select id from run where dag_id = '${seededDagId(0)}'`);
  const isSeeded = "dag_id like 'seeded%'";
  const days = Array.from({ length: runsPerDag }, (_, index) => {
    const end = lastEnd - (runsPerDag - 1 - index) * DAY_MS;
    return `(${end}, 'scheduled__${new Date(end).toISOString().slice(0, 19)}+00:00')`;
  });
  await copyRows(
    query,
    "run",
    `cross join (values ${days.join()}) as day cross join dag
     where model.id = ${model?.id} and dag.${isSeeded} order by day.column1, dag.dag_id`,
    {
      dag_id: "dag.dag_id",
      version: "dag.version",
      run_id: "day.column2",
      type: "'scheduled'",
      triggered_by: "null",
      interval_start: `day.column1 - ${DAY_MS}`,
      ...Object.fromEntries(
        ["interval_end", "run_after", "queued_at", "started_at"].map((name) => [
          name,
          "day.column1",
        ]),
      ),
      ended_at: "day.column1 + model.ended_at - model.started_at",
    },
  );

  const perRun = `cross join run cross join run as model_run
    where model.run = ${model?.id} and model_run.id = ${model?.id} and run.id > ${model?.id} order by run.id`;
  const shifted = (name: string): string => `model.${name} - model_run.started_at + run.started_at`;
  const times = { started_at: shifted("started_at"), ended_at: shifted("ended_at") };
  await copyRows(query, "task_instance", perRun, { run: "run.id", dag_id: "run.dag_id", ...times });
  await copyRows(query, "task_try", perRun, { run: "run.id", version: "run.version", ...times });
  await copyRows(query, "log_chunk", perRun, { run: "run.id" });
  await query(`insert into interval_claim (dag_id, interval_start, interval_end, run)
    select dag_id, interval_start, interval_end, id from run where id > ${model?.id}`);
  await query(
    `update dag set last_start = ${lastEnd - DAY_MS}, last_end = ${lastEnd} where ${isSeeded}`,
  );

  const [stored] = await query(
    `select count(*) as count from task_instance where run > ${model?.id}`,
  );
  assert.equal(stored?.count, dags * runsPerDag * TASKS_PER_SEEDED_RUN);
}

/** Waits until a scheduler that has just started has looked at every DAG. */
export async function firstLookTaken(query: Query): Promise<void> {
  await until(
    "the first look at every DAG",
    async () => (await query("select 1 from dag where check_at = 0")).length === 0,
  );
}

/** Inserts the rows that `rest` selects from the table, as `model`, with some columns changed. */
export async function copyRows(
  query: Query,
  table: string,
  rest: string,
  changed: Readonly<Record<string, string>>,
): Promise<void> {
  const [sample] = await query(`select * from ${table} limit 1`);
  const columns = Object.keys(sample ?? {}).filter((name) => name !== "id");
  const values = columns.map((name) => changed[name] ?? `model.${name}`);
  await query(
    `insert into ${table} (${columns.join()}) select ${values.join()} from ${table} as model ${rest}`,
  );
}
