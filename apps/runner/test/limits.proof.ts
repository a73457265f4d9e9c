import { expect, test } from "vitest";
import { createProject } from "./project.ts";

const dags = {
  "many.ts": `export default defineDag({ id: "many" }, (dag) => {
    for (let index = 0; index <= 5000; index++) dag.task("t" + index, {}, () => {});
  });`,
  "d.ts": `const MIB = 1024 * 1024;
    export const target = defineDag({ id: "target" }, (dag) => { dag.task("a", {}, () => {}); });
    export default defineDag({ id: "d", defaultArgs: { retries: 3, retryDelay: "0s" } }, (dag) => {
      dag.task("wide", { n: each(dag.task("list", {}, () => Array(100_001).fill(0))) }, () => {});
      const texts = dag.task("count", {}, () => 65).pipe((length) => Array.from({ length }, (_, n) => String(n).padEnd(MIB)));
      dag.task("heavy", { text: each(texts) }, () => {});
      dag.task("large", {}, () => "x".repeat(8 * MIB));
      dag.add("conf", triggerDag, { dagId: "target", params: { text: "x".repeat(MIB) } });
      dag.task("noisy", {}, () => { for (let n = 0; n < 70; n++) console.log("x".repeat(MIB)); console.log("The end."); });
    });`,
};

test("what is past a limit is refused by name, and is not retried", async () => {
  const project = createProject(dags);
  const scheduler = await project.scheduler();
  await expect
    .poll(() => scheduler.output)
    .toMatch(/Cannot load dags\/many\.ts.*limit of 5000 tasks/s);
  const deep = '{"a":'.repeat(65) + "1" + "}".repeat(65);
  expect((await project.run("dags", "trigger", "target", "-c", deep)).stderr).toContain(
    "limit of 64 levels",
  );

  expect((await project.run("dags", "trigger", "d", "-r", "r", "--wait")).code).toBe(1);
  for (const [taskId, message] of Object.entries({
    wide: /limit of 100,?000/,
    heavy: /limit of 64 MiB/,
    large: /limit of 8 MiB/,
    conf: /limit of 1 MiB/,
  }))
    expect(await project.log("d", taskId)).toMatch(message);
  const rows = await project.json("tasks", "states-for-dag-run", "d", "r");
  expect(rows.map((row) => row.try_number)).toEqual(Array(7).fill(1));
  expect(await project.json("dags", "list-runs", "target")).toEqual([]);

  const [notice, closing] = (await project.log("d", "noisy")).trimEnd().split("\n").slice(-2);
  expect([notice, closing]).toEqual([
    expect.stringContaining("log size limit of 64 MiB"),
    expect.stringContaining("Succeeded"),
  ]);
});
