// How to test a DAG of your own: `runDag` needs no scheduler, database or network.
import { fakeHook, runDag } from "@millrace/core/testing";
import { http } from "@millrace/provider-http";
import { expect, test } from "vitest";
import countryInfo from "../dags/country-info.ts";

const variables = { country_url: "https://countries.example/all" };
const stubs = { load: { rowCount: 1 } };

test("takes the official name, and the area as text", async () => {
  const reply = [{ name: { official: "People's Isle" }, population: 12, area: 3.5 }];
  const hooks = [fakeHook(http, { getJson: async () => reply })];

  const run = await runDag(countryInfo, { variables, hooks, stubs });

  expect(run.state).toBe("success");
  expect(run.outputs.records).toEqual([{ country: "People's Isle", population: 12, area: "3.5" }]);
});

test("tries the API twice, and loads nothing while it is down", async () => {
  const hooks = [fakeHook(http, { getJson: () => Promise.reject(new Error("The API is down")) })];

  const run = await runDag(countryInfo, { variables, hooks, stubs });

  expect(run.task("get_country_info")).toMatchObject({ state: "failed", tries: 2 });
  expect(run.task("load").state).toBe("upstream_failed");
});
