import { test } from "vitest";
import { newDatabase, postgresUrl } from "../postgres.ts";
import { airflows } from "./project.ts";
import { runOperators, runWaits } from "./waiting.ts";

test.skipIf(airflows.length === 0)("tasks defer and ask, on SQLite", () => runWaits(airflows[0]));

test.skipIf(airflows.length === 0 || !postgresUrl)(
  "tasks defer and ask on a worker, with the oldest Airflow",
  async () =>
    runWaits(airflows.at(-1), {
      MILLRACE_DATABASE_URL: await newDatabase(),
      MILLRACE_EXECUTOR: "queue",
      MILLRACE_SECRET_KEY: "k".repeat(32),
    }),
);

test.each(airflows)("Airflow's operators run in a TypeScript DAG, with %s", runOperators);
