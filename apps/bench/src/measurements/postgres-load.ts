import assert from "node:assert/strict";
import { join } from "node:path";
import { openPostgres } from "../harness/database.ts";
import { measuredTask, runMeasuredTask } from "../harness/measured-task.ts";
import { startProgram } from "../harness/programs.ts";
import { createProject } from "../harness/project.ts";
import { findService, startService } from "../harness/services.ts";
import { elapsedMs, median, repeat } from "../harness/timing.ts";
import type { Measurement } from "../measurement.ts";

const IMPORTS = `import { postgres } from "@millrace/provider-postgres";
import { readCsv, readParquet } from "@millrace/transforms";
const columns = { id: "bigint", name: "varchar(40)", city: "text?", amount: "decimal(12,2)",
  score: "float", ok: "boolean", day: "date", seen: "timestamp" };`;

const CONVERT = `await readCsv({ path: "rows.csv", columns }).writeParquet("rows.parquet");`;

// A frame writes itself to a CSV file before it gives its first bytes. psql is handed that file ready made.
const LOAD = `const frame = readParquet({ path: "rows.parquet", columns });
  let madeAt;
  const from = {
    describe: () => frame.describe(),
    async *csv(...args) {
      for await (const bytes of frame.csv(...args)) {
        madeAt ??= performance.now();
        yield bytes;
      }
    },
  };
  const began = performance.now();
  const db = await ctx.hook(postgres, "warehouse");
  await db.load({ name: "people", columns }, { from, mode: "replace" });
  return { wholeMs: performance.now() - began, copyMs: performance.now() - madeAt };`;

const CREATE_TABLE = `create table people (id bigint not null, name varchar(40) not null, city text,
  amount numeric(12,2) not null, score float8 not null, ok boolean not null, day date not null, seen timestamptz not null)`;

const makeRows = (count: number): string =>
  `select g as id, 'Person ' || md5(g::text)::char(12) as name, case when g % 20 > 0 then 'City, ' || g % 997 end as city,
    (g * 0.37)::numeric(12,2) as amount, g / 7.0::float8 as score, (g % 3 = 0)::text as ok, date '2020-01-01' + g % 1500 as day,
    to_char(timestamp '2020-01-01' + g * interval '61 s', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') as seen
  from generate_series(1, ${count}) g`;

export const postgresLoad: Measurement = {
  name: "postgres-load",
  summary: "A million rows from a frame to Postgres, against psql's \\copy",
  kind: "long",
  async run(context) {
    const count = context.sized(1_000_000);
    const { url } = await startService(context, "Postgres");
    const query = openPostgres(context, url);
    const project = createProject(
      context,
      {
        "dags/convert.ts": measuredTask("convert", IMPORTS, CONVERT),
        "dags/load.ts": measuredTask("load", IMPORTS, LOAD),
      },
      { MILLRACE_CONN_WAREHOUSE: url },
    );
    const psql = (command: string): Promise<string> =>
      startProgram(context, [join(findService("Postgres"), "psql"), url, "-Xc", command], {
        cwd: project.home,
      }).succeeded();
    await psql(`\\copy (${makeRows(count).replaceAll("\n", " ")}) to rows.csv csv header`);
    await runMeasuredTask(project, "convert");

    async function intoNewTable<T>(load: () => Promise<T>): Promise<[T, unknown]> {
      for (const statement of ["drop table if exists people", CREATE_TABLE, "checkpoint"])
        await query(statement);
      const result = await load();
      const [digest] = await query(
        "select count(*) as count, sum(hashtext(people::text)) as sum from people",
      );
      assert.equal(digest?.count, count);
      return [result, digest];
    }
    const rounds = await repeat(context.sized(5), async () => {
      const [psqlMs, expected] = await intoNewTable(() =>
        elapsedMs(() => psql("\\copy people from rows.csv csv header")),
      );
      const [ours, digest] = await intoNewTable(() =>
        runMeasuredTask<"wholeMs" | "copyMs">(project, "load"),
      );
      assert.deepEqual(digest, expected, "The load and psql left different rows.");
      return { psqlMs, ...ours };
    });
    const typical = (name: keyof (typeof rounds)[number]): number =>
      median(rounds.map((round) => round[name]));
    return [
      { label: `psql, ${count} rows`, value: typical("psqlMs"), unit: "ms" },
      { label: "load, with the making of its CSV file", value: typical("wholeMs"), unit: "ms" },
      { label: "load, once that file is made", value: typical("copyMs"), unit: "ms" },
      {
        label: "the latter against psql",
        value: typical("copyMs") / typical("psqlMs"),
        unit: "times",
        target: { atMost: 1.5 },
      },
      {
        label: "peak memory of the task",
        value: Math.max(...rounds.map(({ peakMb }) => peakMb)),
        unit: "MB",
        target: { atMost: 300 },
      },
    ];
  },
};
