import { expect, onTestFinished, test } from "vitest";
import { openStore } from "./database.ts";
import { seededDagId, seedHistory } from "./history.ts";
import { createProject, startScheduler } from "./project.ts";
import { chain, checkedRunTimes, fanOut, filesOf, runWorkload, wideMap } from "./workloads.ts";

const context = { options: {}, defer: (step) => onTestFinished(() => step()), say() {} };

test("a workload is timed only if all of its work is in the store", async () => {
  const [hops, leaves, items] = [chain(2), fanOut(2), wideMap(3, 2)];
  const project = createProject(context, filesOf(hops, leaves, items));
  await startScheduler(project);
  const query = openStore(context, project);
  for (const work of [hops, leaves, items]) {
    await runWorkload(project, query, work);
    expect(await checkedRunTimes(query, work)).toHaveLength(2);
  }

  await query("delete from log_chunk where task_id = 'hop_7'");
  await expect(checkedRunTimes(query, hops)).rejects.toThrow("logged");
  await query("update task_instance set state = 'skipped' where task_id = 'leaf_7'");
  await expect(checkedRunTimes(query, leaves)).rejects.toThrow("succeeded");
  await query("update log_chunk set lines = replace(lines, 'sum 6', 'sum 4')");
  await expect(checkedRunTimes(query, items)).rejects.toThrow("proofs");
});

test("the command reads a seeded history as its own", async () => {
  const project = createProject(context, {});
  await seedHistory(context, project, { dags: 2, runsPerDag: 3 });
  const runs = JSON.parse(await project.run("dags", "list-runs", seededDagId(1), "-o", "json"));
  expect(runs.map(({ state }) => state)).toEqual(["success", "success", "success"]);
  expect(await project.run("tasks", "logs", seededDagId(1), "step_9", runs[2].run_id)).toContain(
    "Step 9 is done",
  );
});
