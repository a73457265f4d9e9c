import { expect, test } from "vitest";
import { fail, run, succeed } from "../../test/run.ts";
import { each } from "../index.ts";
import { runDag } from "./index.ts";

const pipeline = (dag) => {
  const extract = dag.task("extract", {}, fail);
  const mapped = dag.task("mapped", { n: each(extract) }, ({ n }) => n * 2);
  return { mapped, fine: dag.task("fine", {}, () => 1) };
};

test("a missing output throws its cause, and only when it is read", async () => {
  const result = await run(pipeline);
  expect(result.state).toBe("failed");
  expect(result.outputs.fine).toBe(1);
  expect(() => result.outputs.mapped).toThrow(
    'Task "mapped" has no value: a task before it failed. boom',
  );
});

test("a stub stands for a task, or for a mapped task as a whole", async () => {
  expect((await run(pipeline, { stubs: { extract: [1, 2] } })).outputs.mapped).toEqual([2, 4]);
  expect((await run(pipeline, { stubs: { extract: [1], mapped: [9] } })).outputs.mapped).toEqual([
    9,
  ]);
});

test("a mistake in the test itself is named", async () => {
  const result = await run(pipeline);
  expect(() => result.task("extrat")).toThrow('Did you mean "extract"?');
  expect(() => result.task("mapped", 3)).toThrow('no task "mapped[3]"');
  await expect(run(pipeline, { stubs: { extrat: [] } })).rejects.toThrow('Did you mean "extract"?');
  await expect(run(succeed, { connections: { db: "localhost" } })).rejects.toThrow(
    '"db" is not a connection URI',
  );
  await expect(run(succeed, { connections: { db: undefined } })).rejects.toThrow('"db" is neither');
  await expect(runDag({ default: {} })).rejects.toMatchObject({ code: "test/not-a-dag" });
});

test("two runs never share an id", async () => {
  const runId = async () => (await run((dag) => dag.run.get("runId"))).outputs;
  expect(await runId()).not.toBe(await runId());
});
