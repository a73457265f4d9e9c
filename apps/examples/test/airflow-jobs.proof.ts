import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject } from "../../runner/test/project.ts";
import { COUNTRIES, createBucket, createWarehouse, expectLocalAnswers } from "./answers.ts";
import { makeData, serveSample, source } from "./project.ts";

const { MILLRACE_TEST_AIRFLOW, MILLRACE_TEST_POSTGRES_URL, MILLRACE_TEST_S3_URL } = process.env;
const interpreters = MILLRACE_TEST_AIRFLOW?.split(":") ?? [];

test.skipIf(!MILLRACE_TEST_POSTGRES_URL || !MILLRACE_TEST_S3_URL).each(interpreters)(
  "the five jobs give the right answers as Airflow DAGs, with %s",
  async (interpreter) => {
    const project = createProject({}, { MILLRACE_PYTHON: interpreter });
    cpSync(source("airflow/dags"), project.path("dags"), { recursive: true });
    makeData(project);
    const bucket = await createBucket(MILLRACE_TEST_S3_URL);
    const warehouse = await createWarehouse(MILLRACE_TEST_POSTGRES_URL);
    const countries = await serveSample("countries.json");
    const connections = {
      aws_default: bucket.uri,
      redshift_dev_db: warehouse.url,
      city_api: new URL(countries).origin,
    };
    for (const [id, uri] of Object.entries(connections))
      await project.ok("connections", "add", id, "--conn-uri", uri);
    await project.ok("variables", "set", "seoul_bucket", bucket.name);
    await project.ok("variables", "set", "country_url", countries);
    await project.scheduler();

    const run = (dagId, ...flags) => project.ok("dags", "trigger", dagId, "--wait", ...flags);
    await Promise.all(
      ["Cleaning_Data", "MyCSVDAG", "stock_prices", "CountryInfo"].map((id) => run(id)),
    );
    expectLocalAnswers(project, await project.log("MyCSVDAG", "convertCSVtoJson"));
    expect(await warehouse.rows()).toEqual(COUNTRIES);

    // As in Airflow, a manual run gets the last whole interval before its logical date.
    for (const date of ["2023-08-10T01:00", "2024-01-01T00:00"])
      await run("seoul_city_data", "--logical-date", date);
    await bucket.expectSeoulObjects(project);

    await warehouse.db.query("insert into analytics.country_info values ('Stale', 1, '1')");
    await run("CountryInfo");
    expect(await warehouse.rows()).toEqual(COUNTRIES);

    // The server now refuses the last row, by when the old rows are deleted and four new ones are in.
    await warehouse.db.query(
      "alter table analytics.country_info add constraint peopled check (population > 0) not valid",
    );
    await project.ok("dags", "trigger", "CountryInfo", "-r", "refused");
    await expect
      .poll(() => project.states("CountryInfo", "refused"), { interval: 300 })
      .toMatchObject({ load: "up_for_retry" });
    expect(await project.log("CountryInfo", "load", "refused")).toContain("peopled");
    expect(await warehouse.rows()).toEqual(COUNTRIES);
  },
);
