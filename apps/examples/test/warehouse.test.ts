import { randomUUID } from "node:crypto";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { copyExamples, serveSample } from "./project.ts";

const serverUrl = process.env.MILLRACE_TEST_POSTGRES_URL;

async function connect(url) {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

const COUNTRIES = [
  ["Kingdom of Avalon", "106000", "180"],
  ["Lilliput, Blefuscu and Mildendo", "450", "0.44"],
  ["People's Republic of Laputa", "2400000000", "9700000"],
  ["Republic of Côte d'Ambre", "26400000", "322000"],
  ["Thule Island", "0", "49"],
];

test.skipIf(!serverUrl)(
  "the table is right after one run, two, and one that fails midway",
  async () => {
    const server = await connect(serverUrl);
    const name = `examples_${randomUUID().replaceAll("-", "")}`;
    await server.query(`create database ${name}`);
    onTestFinished(() => server.query(`drop database ${name} with (force)`));
    const url = new URL(`/${name}`, serverUrl).href;
    const db = await connect(url);
    await db.query("create schema analytics");
    const rows = async () =>
      (
        await db.query({
          text: "select * from analytics.country_info order by 1",
          rowMode: "array",
        })
      ).rows;

    const project = copyExamples("country-info.ts");
    await project.ok("connections", "add", "redshift_dev_db", "--conn-uri", url);
    await project.ok("variables", "set", "country_url", await serveSample("countries.json"));

    await project.ok("dags", "test", "CountryInfo");
    expect(await rows()).toEqual(COUNTRIES);

    await db.query("insert into analytics.country_info values ('Stale', 1, '1')");
    await project.ok("dags", "test", "CountryInfo");
    expect(await rows()).toEqual(COUNTRIES);

    // The server now refuses the last row, by when the old rows are deleted and four new ones are in.
    await db.query(
      "alter table analytics.country_info add constraint peopled check (population > 0) not valid",
    );
    const failed = await project.run("dags", "test", "CountryInfo");
    expect(failed).toMatchObject({ code: 1, output: expect.stringContaining("peopled") });
    expect(await rows()).toEqual(COUNTRIES);
  },
);
