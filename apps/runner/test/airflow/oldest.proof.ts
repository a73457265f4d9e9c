import { test } from "vitest";
import { newDatabase } from "../postgres.ts";
import { airflows } from "./project.ts";
import { runSamples } from "./samples.ts";

test("the samples run on the oldest Airflow, with Postgres and a worker that has no DAG files", async () => {
  await runSamples(airflows.at(-1), {
    MILLRACE_DATABASE_URL: await newDatabase(),
    MILLRACE_EXECUTOR: "queue",
    MILLRACE_SECRET_KEY: "k".repeat(32),
  });
});
