import { expect, test } from "vitest";
import { defineConfig, defineDag } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";

const fail = () => {
  throw new Error("no");
};
const say = (text) => (_, ctx) => ctx.log.info(text);
const config = defineConfig({
  defaultArgs: { retries: 3, onFailure: say("project's, for the task") },
  onFailure: say("project's, for the run"),
});

test("a task's settings win over its DAG's, and those over the project's", async () => {
  const triesWith = async (defaultArgs, options) => {
    const dag = defineDag({ id: "d", defaultArgs }, (dag) => void dag.task("t", {}, fail, options));
    return (await runDag(dag, { config })).task("t").tries;
  };
  expect(await triesWith(undefined, {})).toBe(4);
  expect(await triesWith({ retries: undefined }, { retries: undefined })).toBe(4);
  expect(await triesWith({ retries: 1 }, {})).toBe(2);
  expect(await triesWith({ retries: 1 }, { retries: 0 })).toBe(1);
});

test("the project's notifiers are called where a DAG has none, and the DAG itself is left as it was", async () => {
  const build = (dag) => void dag.task("t", {}, fail);
  const plain = defineDag({ id: "d" }, build);
  const run = await runDag(plain, { config });
  expect(run.logs).toEqual(["project's, for the run"]);
  expect(run.task("t").logs).toContain("project's, for the task");
  expect((await runDag(plain)).logs).toEqual([]);
  const own = defineDag({ id: "d", onFailure: say("own") }, build);
  expect((await runDag(own, { config })).logs).toEqual(["own"]);
});

test("a wrong config is refused by name", async () => {
  const dag = defineDag({ id: "d" }, () => {});
  await expect(runDag(dag, { config: { retries: 1 } })).rejects.toThrow('no setting "retries"');
});
