import assert from "node:assert/strict";
import { startWithApi } from "../harness/api.ts";
import { openStore } from "../harness/database.ts";
import type { Settings } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import { elapsedMs, until } from "../harness/timing.ts";
import type { Context, Figure, Measurement } from "../measurement.ts";

const HOUR_MS = 3_600_000;
const FIRST = Date.parse("2020-01-01");

// Its pool does not exist, so no task of it starts and only the bulk change itself is measured.
const BIG = `import { defineDag } from "@millrace/core";
export default defineDag({ id: "big", schedule: "0 * * * *", timezone: "Asia/Seoul", defaultArgs: { pool: "none" } }, (dag) => {
  dag.chain(...["a", "b", "c"].map((id) => dag.task(id, {}, () => {})));
});`;

const NEIGHBOUR = `import { defineDag } from "@millrace/core";
export default defineDag({ id: "neighbour" }, (dag) => { dag.task("a", {}, () => {}); });`;

async function measure(context: Context, settings: Settings): Promise<Figure[]> {
  const intervals = context.sized(20_000, 10);
  const files = { "dags/big.ts": BIG, "dags/neighbour.ts": NEIGHBOUR };
  const { project, call } = await startWithApi(context, files, settings);
  const query = openStore(context, project);
  const count = async (from: string): Promise<number> =>
    (await query(`select count(*) as n from ${from}`))[0]?.n ?? 0;

  const neighbourRun = async (): Promise<void> => {
    const { dag_run_id = "" } = await call("POST /api/v2/dags/neighbour/dagRuns", {
      logical_date: null,
    });
    const route = `GET /api/v2/dags/neighbour/dagRuns/${encodeURIComponent(dag_run_id)}`;
    await until("the neighbour's run", async () => (await call(route)).state === "success");
  };
  await neighbourRun();

  const figures: Figure[] = [];
  async function beside(label: string, change: () => Promise<unknown>): Promise<void> {
    let isOver = false;
    let longest = 0;
    const probe = async (): Promise<void> => {
      do longest = Math.max(longest, await elapsedMs(neighbourRun));
      while (!isOver);
    };
    const fedIn = async (): Promise<void> => {
      await change();
      await until(label, async () => (await count("bulk_change")) === 0, {
        everyMs: 200,
        limitMs: HOUR_MS,
      });
    };
    const [ms] = await Promise.all([elapsedMs(fedIn).finally(() => (isOver = true)), probe()]);
    figures.push(
      {
        label: `${label}: the other DAG's slowest run`,
        value: longest,
        unit: "ms",
        target: { atMost: 1000 },
      },
      { label: `${label}: until it is fed in`, value: ms / 1000, unit: "s" },
    );
  }

  const span = {
    dag_id: "big",
    from_date: new Date(FIRST).toISOString(),
    to_date: new Date(FIRST + (intervals - 1) * HOUR_MS).toISOString(),
  };
  const ofBig = "run where dag_id = 'big'";
  await beside("backfill", () => call("POST /api/v2/backfills", span));
  assert.equal(await count(ofBig), intervals);

  await query(
    "update run set state = 'success', started_at = 1, ended_at = 2 where dag_id = 'big'",
  );
  await beside("repeated backfill", () =>
    call("POST /api/v2/backfills", { ...span, reprocess_behavior: "completed" }),
  );
  assert.equal(await count(`${ofBig} and ended_at is null`), intervals);

  await beside("cancel", () => call("PUT /api/v2/backfills/2/cancel"));
  assert.equal(await count(`${ofBig} and state = 'queued'`), 0);

  await beside("clear", () => project.run("tasks", "clear", "big", "--yes"));
  assert.equal(await count(`${ofBig} and ended_at is null`), intervals);
  return figures;
}

export const bulk: Measurement = {
  name: "bulk",
  summary: "How long a backfill, a cancel and a clear of 20,000 intervals hold up another DAG",
  kind: "long",
  run: (context) => measure(context, {}),
};

export const bulkPostgres: Measurement = {
  name: "bulk-postgres",
  summary: "The same on Postgres",
  kind: "named",
  run: async (context) =>
    measure(context, { MILLRACE_DATABASE_URL: (await startService(context, "Postgres")).url }),
};
