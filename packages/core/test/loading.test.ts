import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits, stackFrames } from "../src/engine.ts";
import {
  asset,
  defineDag,
  defineOperator,
  defineSensor,
  each,
  jinja,
  MillraceError,
  sql,
  variable,
  waitForFile,
} from "../src/index.ts";
import { load, succeed } from "./run.ts";
import { temporaryFolder } from "./temporary-folder.ts";

async function refusalOf(loading) {
  const error = await loading.catch((thrown) => thrown);
  expect(error).toSatisfy((thrown) => MillraceError.is(thrown));
  expect(error.remedy).not.toBe("");
  return `${error.message} ${error.remedy}`;
}

test.each([
  [{ id: undefined }, "The DAG's id is undefined"],
  [{ id: "../up" }, "letters, digits"],
  [{ id: "x".repeat(limits.idLength + 1) }, "at most 200"],
  [{ schedule: "61 * * * *" }, "61"],
  [{ timezone: "Seoul" }, "Seoul"],
  [{ max_active_runs: 2 }, 'Did you mean "maxActiveRuns"?'],
  [{ maxActiveRuns: 0 }, "a whole number from 1"],
  [{ pausedOnCreation: "false" }, "true or false"],
  [{ catchup: "false" }, "true or false"],
  [{ tags: "etl" }, "a list of text"],
  [{ params: { city: "Seoul" } }, "a schema"],
  [{ onDeadline: succeed }, "no `deadline`"],
  [{ defaultArgs: { retry_delay: "5m" } }, 'Did you mean "retryDelay"?'],
  [{ defaultArgs: { retryDelay: 300 } }, "a number and a unit"],
  [{ defaultArgs: { timeout: "0s" } }, "longer than zero"],
  [{ defaultArgs: { backoff: { factor: 0.5 } } }, "from 1 to 100"],
  [{ defaultArgs: { triggerRule: "all_sucess" } }, 'Did you mean "all_success"?'],
])("the setting %j is refused", async (config, words) => {
  expect(await refusalOf(load(succeed, config))).toContain(words);
});

let foreign;
let closed;
defineDag({ id: "other" }, (dag) => void (foreign = (closed = dag).task("theirs", {}, succeed)));
const task = (dag, id = "t", options = {}) => dag.task(id, {}, succeed, options);

test.each([
  ['uses the id "t" twice', (dag) => [task(dag), task(dag)]],
  ['uses the id "g.t" twice', (dag) => [task(dag, "g.t"), dag.group("g", (group) => task(group))]],
  ["letters, digits", (dag) => task(dag, "two words")],
  ["The third argument", (dag) => dag.task("t", succeed)],
  ["named fields", (dag) => dag.task("b", task(dag), succeed)],
  ["is not an operator", (dag) => dag.add("t", succeed, {})],
  ["is not a step", (dag) => dag.chain(task(dag), variable("v"))],
  ["a list of tasks", (dag) => task(dag, "b", { after: task(dag) })],
  ["a list of assets", (dag) => task(dag, "t", { outlets: ["s3://lake"] })],
  ["a whole number", (dag) => task(dag, "b", { retries: task(dag) })],
  ["give it a `pool`", (dag) => task(dag, "t", { concurrency: 2 })],
  ['task "theirs" of another DAG', (dag) => dag.task("t", { x: foreign.get("x") }, succeed)],
  ['task "theirs" of another DAG', (dag) => dag.chain(task(dag), foreign)],
  ["after its build function returned", () => task(closed)],
  ['DAG "d" is async', async (dag) => task(dag, await Promise.resolve("t"))],
  [
    'group "g" is async',
    (dag) => dag.group("g", async (group) => task(group, await Promise.resolve("t"))),
  ],
  ['second argument of group "g"', (dag) => dag.group("g", [task(dag)])],
  ["stands inside another value", (dag) => dag.task("t", { a: [each([1])] }, succeed)],
  ["a branch decides once", (dag) => dag.branch("t", { a: each([1]) }, succeed)],
  ["as if it were its value", (dag) => `${task(dag)}`],
  ["as if it were its value", (dag) => JSON.stringify({ body: task(dag) })],
  ["pokeEvery is 60", (dag) => dag.add("t", waitForFile, { path: "x", pokeEvery: 60 })],
  ["The `run` of operator o", () => defineOperator({ name: "o", execute: succeed })],
  ["The `poke` of sensor s", () => defineSensor({ name: "s", run: succeed })],
  [
    "is not upstream of it",
    (dag) => [task(dag), dag.task("b", { x: jinja`{{ ti.xcom_pull("t") }}` }, succeed)],
  ],
  [
    'The SQL file "none.sql" is not at',
    (dag) => dag.task("t", { query: sql.file("none.sql") }, succeed),
  ],
  ["no password in it", () => asset("postgres://me:pw@db/sales")],
  ["no password in it", () => asset("postgres://db/sales?user=me&password=pw")],
  ["no password in it", () => asset("postgres://me@corp:pw@db/sales")],
  ["named by a URI", () => asset("sales")],
  ["cycle: t -> t", (dag) => ((t) => dag.chain(t, t))(task(dag))],
])("a mistake is refused at load: %s (%#)", async (words, build) => {
  expect(await refusalOf(load(build))).toContain(words);
});

test("a cycle is spelt out, and points at the line that closed it", async () => {
  const error = await load((dag) => {
    const [a, b, c] = ["a", "b", "c"].map((id) => task(dag, id));
    dag.chain(a, b, c);
    dag.chain(c, a);
  }).catch((thrown) => thrown);
  expect(error.message).toBe('DAG "d" has a cycle: a -> b -> c -> a.');
  const { line } = stackFrames(error.stack).find(({ file }) => file === import.meta.filename);
  expect(readFileSync(import.meta.filename, "utf8").split("\n")[line - 1]).toContain("(c, a)");
});

test("a .sql file may have a byte order mark, and one in UTF-16 is refused by name", async () => {
  const folder = temporaryFolder();
  const loadAs = (encoding) => {
    writeFileSync(join(folder, "q.sql"), "\ufeffselect 1", encoding);
    return load((dag) => dag.task("t", { query: sql.file("q.sql") }, succeed), {}, [folder]);
  };
  expect((await loadAs("utf8")).sqlFiles).toEqual({ "q.sql": "select 1" });
  expect(await refusalOf(loadAs("utf16le"))).toMatch(
    /q\.sql cannot be read as UTF-8.*Save it as UTF-8/,
  );
});

test("a chain of as many tasks as the limit loads, and one more is refused", async () => {
  const chainOf = (length) =>
    load((dag) =>
      dag.chain(...Array.from({ length }, (_, index) => task(dag, `t${index}`)).toReversed()),
    );
  expect((await chainOf(limits.tasksPerDag)).tasks.at(-1).id).toBe("t0");
  expect(await refusalOf(chainOf(limits.tasksPerDag + 1))).toContain("limit of 5000 tasks");
});

test("the manifest is plain JSON, with safe defaults and what the DAG needs", async () => {
  const sales = asset("s3://lake/sales");
  const manifest = await load(
    (dag) => {
      const inputs = { connId: "db", url: variable("url"), optional: variable("size").or("1") };
      dag.task("적재", inputs, succeed, { outlets: [sales, asset(sales.uri)] });
    },
    { schedule: [asset("s3://lake/raw")] },
  );
  expect(JSON.parse(JSON.stringify(manifest))).toStrictEqual(manifest);
  expect(JSON.stringify(manifest.timetable)).toContain("s3://lake/raw");
  expect(manifest).toMatchObject({
    maxActiveRuns: 1,
    pausedOnCreation: true,
    variables: ["url"],
    connections: ["db"],
    tasks: [{ id: "적재", retries: 0, outlets: ["s3://lake/sales"] }],
  });
});
