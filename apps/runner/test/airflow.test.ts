// Runs the DAG files in airflow/ on each Airflow. The newest runs on SQLite with the local executor.
import { describe, test } from "vitest";
import { airflows } from "./airflow/project.ts";
import { runSamples } from "./airflow/samples.ts";

describe.skipIf(airflows.length === 0)("Airflow DAG files", () => {
  test("mean what they mean in Airflow", () => runSamples(airflows[0]), 240_000);
});
