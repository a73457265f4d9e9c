import { expect, test } from "vitest";
import { expectLocalAnswers } from "./answers.ts";
import { copyExamples, makeData } from "./project.ts";

test("a scheduler runs the three local jobs at its first start, with the right answers", async () => {
  const project = copyExamples();
  makeData(project);
  const scheduler = await project.scheduler();

  const runIds = {};
  for (const [dagId, taskIds] of Object.entries({
    Cleaning_Data: ["starting", "cleaning_df", "Filtering_df", "copy_df"],
    MyCSVDAG: ["starting", "convertCSVtoJson"],
    stock_prices: ["flatten"],
  })) {
    const succeeded = () => project.json("dags", "list-runs", dagId, "--state", "success");
    await expect.poll(succeeded, { message: dagId }).not.toEqual([]);
    runIds[dagId] = (await succeeded())[0].run_id;
    expect(runIds[dagId]).toMatch(/^scheduled__/);
    expect(await project.states(dagId, runIds[dagId])).toEqual(
      Object.fromEntries(taskIds.map((id) => [id, "success"])),
    );
  }
  scheduler.child.kill("SIGTERM");
  await scheduler.done;

  const log = await project.log("MyCSVDAG", "convertCSVtoJson", runIds.MyCSVDAG);
  expectLocalAnswers(project, log);

  const dags = await project.json("dags", "list");
  const paused = dags.filter((dag) => dag.is_paused).map((dag) => dag.dag_id);
  expect(paused).toEqual(["CountryInfo", "seoul_city_data", "shop_orders"]);
});

test("making the data keeps a file that is already there", () => {
  const project = copyExamples();
  project.write("data/scooter.csv", "mine");
  makeData(project);
  expect(project.read("data/scooter.csv")).toBe("mine");
  expect(project.has("data/data.csv")).toBe(true);
});
