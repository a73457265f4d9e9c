// Runs the DAG files in airflow/ on the newest Airflow. airflow/oldest.proof.ts runs them on the other.
import { describe, test } from "vitest";
import { airflows } from "./airflow/project.ts";
import { runSamples } from "./airflow/samples.ts";

describe.skipIf(airflows.length === 0)("Airflow DAG files", () => {
  test("mean what they mean in Airflow", () => runSamples(airflows[0]));
});
