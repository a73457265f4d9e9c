import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inTask, tagged } from "../../../test/templates.ts";
import { bindSql, sql } from "../../index.ts";

const url = process.env.MILLRACE_TEST_POSTGRES_URL;

const hostileText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...Array.from(" \n\r'\"\\;$.%{},"),
        ..."-- /* */ $$ $1 $2 E' U&\" \\0041 NULL".split(" "),
        "'; drop table canary; --",
        '"; drop table canary; --',
        "' or ''='",
        "{{ ds }}",
      ),
      fc.string({ unit: "grapheme", maxLength: 3 }).filter((text) => !text.includes("\0")),
    ),
    { maxLength: 6 },
  )
  .map((parts) => parts.join(""));

/** Text that a careless reader of SQL would lose its place in. */
const decoy = fc.constantFrom(
  "';'",
  "'it''s'",
  "'a\\'",
  "E'\\';'",
  "E'a'\n'\\';'",
  "$$';$$",
  "$a$ $$; $a$",
  '1 as "\';"',
  "1 as a$b$",
  "1 /* ' /* ; */ \" */",
  "1 -- '; §\n",
);

const place = fc.constantFrom("§::text", "'§'::text", "E'§'::text", "''||§", "(array[§])[1]");

describe.skipIf(!url)("on Postgres", () => {
  const client = new pg.Client(url);
  beforeAll(async () => {
    await client.connect();
    await client.query("create temporary table canary as select 1 as n");
  });
  afterAll(() => client.end());

  const run = (statements, options) =>
    inTask(
      statements,
      async (input, ctx) => {
        const results = [];
        for (const { text, values } of await bindSql(input, ctx)) {
          results.push(await client.query({ text, values, rowMode: "array" }));
        }
        return results;
      },
      options,
    );
  const rowsOf = async (statements, options) =>
    (await run(statements, options)).map(({ rows }) => rows);

  test("no value leaves its hole, whatever stands around it", async () => {
    const statements = fc.array(fc.tuple(decoy, place, decoy), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(hostileText, statements, fc.boolean(), async (value, parts, computed) => {
        const text = `${parts.map((columns) => `select ${columns.join(", ")};`).join("")} table canary`;
        const query = computed
          ? tagged(sql, text.replaceAll("§", "{{ params.value }}"))
          : tagged(sql, text, ...text.match(/§/g).fill(value));
        const any = expect.anything();
        expect(await rowsOf(query, { params: { value } })).toEqual([
          ...parts.map(() => [[any, value, any]]),
          [[1]],
        ]);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test("no item leaves its list, and no name its quotes", async () => {
    const names = hostileText.filter((text) => text !== "" && Buffer.byteLength(text) < 64);
    await fc.assert(
      fc.asyncProperty(names, fc.array(hostileText), async (name, list) => {
        const query = sql`select {{ params.list }}::text[] as {{ params.name | id }}, n
          from canary as ${sql.id(name)} where ${sql.id(name, "n")} = 1`;
        expect(await run(query, { params: { name, list } })).toMatchObject([
          { rows: [[list, 1]], fields: [{ name }, { name: "n" }] },
        ]);
      }),
      { seed: 6, numRuns: 200 },
    );
  });

  test("a template's dates, durations and numbers mean the same to the server", async () => {
    const query = sql`select
      date '{{ ds }}' = '2024-03-09',
      {{ data_interval_start }} = timestamptz '2024-03-08 15:00Z',
      timestamp with time zone '{{ ts }}' = '2024-03-08 15:00Z',
      {{ macros.timedelta(days=-1, minutes=90) }} = interval '-1 day +90 minutes',
      {{ 2 ** 62 + 1 }} = 4611686018427387905,
      {{ 1 / 4 }} = 0.25`;
    expect(await rowsOf(query, { timezone: "Asia/Seoul" })).toEqual([[Array(6).fill(true)]]);
  });
});
