import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { interpreter, project } from "./project.ts";

const root = join(import.meta.dirname, "../../..");
const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
const sample = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(readme)[1];

function withPackages(files) {
  const path = project(files);
  symlinkSync(join(root, "apps/runner/node_modules"), path("node_modules"));
  return path;
}

test.skipIf(!interpreter)("the README's DAG runs, and its process then ends by itself", () => {
  const path = withPackages({
    "dags/sales.py": sample("python"),
    "dags/sales.mjs": sample("ts"),
    "data/orders.csv": "city,amount\nSeoul,3\nLima,4\nSeoul,2\n",
  });
  const code = `import { runDag } from "@millrace/core/testing"; import dag from "./dags/sales.mjs";
    console.log((await runDag(dag, { filesDir: "files" })).outputs);`;
  const args = ["--input-type=module", "--eval", code];
  expect(execFileSync(process.execPath, args, { cwd: path(), encoding: "utf8" })).toBe(
    "Seoul, of 2\n",
  );
});

test("results are typed", () => {
  const path = withPackages({
    "types.mts": `${sample("ts")}
import { each } from "@millrace/core";
import { readTable } from "@millrace/transforms";
defineDag({ id: "typed" }, (dag) => {
  const cities = dag.add("a", byCity, {});
  dag.task("b", { cities }, ({ cities }) => readTable(cities).select("amount").count());
  // @ts-expect-error
  dag.task("c", { cities }, ({ cities }) => readTable(cities).select("cost").count());
  const all = dag.add("d", best, { cities: each(["a", "b"]) });
  dag.task("e", { all }, ({ all }) => all.map(({ of }) => of + 1));
  const untyped = dag.add("f", python({ file: "a.py", function: "f" }), {});
  // @ts-expect-error
  dag.task("g", { untyped }, ({ untyped }) => untyped.length);
  // @ts-expect-error
  python({ file: "a.py", function: "f", colums: {} });
  // @ts-expect-error
  python({ file: "a.py", function: "f", columns: { n: "integer" } });
});`,
  });
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "types.mts"];
  const tsc = spawnSync(join(root, "node_modules/.bin/tsc"), flags, {
    cwd: path(),
    encoding: "utf8",
  });
  expect([tsc.stdout, tsc.status]).toEqual(["", 0]);
});
