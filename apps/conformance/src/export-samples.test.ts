import { readFileSync } from "node:fs";
import * as engine from "@millrace/core/engine";
import { expect, test } from "vitest";

const sample = (name) =>
  JSON.parse(readFileSync(new URL(`../vectors/${name}`, import.meta.url), "utf8"));

test("Airflow's connection export is read", () => {
  const connections = engine.connectionsFromExport(sample("connections-export.json"));
  expect(connections.size).toBe(5);
  expect(connections.get("object_store")).toMatchObject({ host: null, password: "dummy/key" });
  expect(connections.get("warehouse")).toEqual({
    connType: "postgres",
    description: "Sales warehouse",
    login: "demo",
    password: "p@ss/w%40rd",
    host: "db.example.com",
    port: 5432,
    schema: "sales",
    extra: { sslmode: "require" },
  });
});

test("Airflow's variable export is read, and written back the same", () => {
  const file = sample("variables-export.json");
  const variables = engine.variablesFromExport(file);
  expect(variables).toEqual(
    expect.arrayContaining([
      { key: "zip", value: "007", description: null },
      { key: "count", value: "3", description: null },
      { key: "described", value: "some text", description: "Has a description" },
    ]),
  );
  expect(engine.variablesToExport(variables)).toEqual(file);
});
