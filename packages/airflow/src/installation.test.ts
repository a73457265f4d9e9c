import { expect, test } from "vitest";
import { findingOn, noAirflow, problemOf } from "./installation.ts";

const installed = { airflow: "3.3.2", python: "3.12.1", program: "py" };

test.each([
  ["airflow.providers.google", "from airflow.providers.google.cloud.operators import x", "google"],
  ["airflow.providers.cncf", "import airflow.providers.cncf.kubernetes.pod", "cncf-kubernetes"],
  ["airflow.providers.common.ai", "from airflow.providers.common.ai import x", "common-ai"],
])("a missing %s gets its install command", (name, source, provider) => {
  expect(problemOf({ kind: "ModuleNotFoundError", text: "", name, source }, installed).remedy).toBe(
    `Run: py -m pip install apache-airflow-providers-${provider}`,
  );
});

test("a module that an installed provider dropped is not blamed on the provider's absence", () => {
  const name = "airflow.providers.postgres.operators";
  const failure = {
    kind: "ModuleNotFoundError",
    text: "",
    name,
    source: `import ${name}.postgres`,
  };
  expect(problemOf(failure, installed).code).toBe("airflow/old-spelling");
});

test("an untested version is named as such, and an old one is refused", () => {
  expect(findingOn({ ...installed, airflow: "3.1.3" }).remedy).toBeNull();
  expect(findingOn({ ...installed, airflow: "3.4.0" }).message).toMatch(/3\.4\.0.*not been tested/);
  expect(noAirflow({ python: "py", airflow: "2.10.5", text: "" }).message).toContain(
    "3.1 or later",
  );
});
