// Stops, clears and cancelled backfills through the command and the API, with real processes.
import { expect, test } from "vitest";
import { newDatabase, postgresUrl } from "./postgres.ts";
import { isAlive } from "./project.ts";
import { startServer } from "./server.ts";

const dags = {
  "all.ts": `export const files = defineDag({ id: "files" }, (dag) => {
    const list = dag.task("list", {}, (_, ctx) => ctx.tryNumber);
    const items = dag.task("parse", { n: each([0, 1, 2]) }, async ({ n }, ctx) => {
      if (n === 1 && ctx.tryNumber === 1) { note("hung", process.pid); console.log("stuck"); await until("never"); }
    });
    dag.task("load", { list }, async ({ list }) => { note("read", list); await until("go"); return "old " + list; }, { after: [items] });
  });
  export const daily = defineDag({ id: "daily", schedule: "@daily", startDate: "2024-01-01" }, (dag) => {
    dag.task("a", {}, async (_, ctx) => { if (ctx.tryNumber > 1) { note("again"); await until("on"); } return ctx.tryNumber; });
  });`,
};

async function withWorker() {
  const server = await startServer(dags, {
    MILLRACE_DATABASE_URL: await newDatabase(),
    MILLRACE_EXECUTOR: "queue",
    MILLRACE_SECRET_KEY: "k".repeat(32),
  });
  server.project.start(["worker"]);
  return server;
}

test.skipIf(!postgresUrl)("a user steps in on tasks that a worker runs", async () => {
  const { project, api, run, untilRun } = await withWorker();
  const path = await run("files", "r", "running");
  const tasks = `${path}/taskInstances`;
  const states = async () =>
    (await api(`GET ${tasks}?task_id=parse&order_by=map_index`)).body.task_instances.map(
      ({ state }) => state,
    );
  await expect.poll(states).toEqual(["success", "running", "success"]);
  await expect
    .poll(async () => (await api(`GET ${tasks}/parse/logs/1?map_index=1`)).text)
    .toContain("stuck");

  await project.ok("tasks", "stop", "files", "parse", "r");
  await untilRun(path, "failed");
  await expect.poll(() => isAlive(project.notes("hung")[0])).toBe(false);
  expect(await states()).toEqual(["success", "failed", "success"]);
  expect((await api(`POST ${tasks}/parse/stop`)).status).toBe(409);

  const cleared = await project.ok("tasks", "clear", "files", "--run-id", "r", "-t", "parse", "-y");
  expect(cleared.output).toContain("Cleared 1 item and 1 task.");
  await expect.poll(() => project.notes("read")).toEqual(["1"]);

  // The clear comes while the scheduler is still loading an earlier edit, and has not seen the last.
  project.writeDag("all.ts", `${dags["all.ts"]} note("loading"); await sleep(500);`);
  await expect.poll(() => project.has("loading")).toBe(true);
  project.writeDag("all.ts", dags["all.ts"].replace('"old "', '"new "'));
  await api(`POST ${path}/clear`, { dry_run: false, task_ids: ["list"] });
  await expect.poll(() => project.notes("read")).toEqual(["1", "2"]);
  project.write("go");
  await untilRun(path, "success");
  expect((await api(`GET ${tasks}/load/xcomEntries/return_value`)).body.value).toBe("new 2");
  expect(await project.json("tasks", "tries", "files", "load", "r")).toMatchObject([
    { state: "failed", version: 1 },
    { state: "success", version: 3 },
  ]);

  const span = { dag_id: "daily", from_date: "2024-01-01", to_date: "2024-01-03" };
  const backfills = async () => (await api("GET backfills")).body.backfills;
  await api("POST backfills", span);
  await expect.poll(backfills).toMatchObject([{ state: "success" }]);
  const { id } = (await api("POST backfills", { ...span, reprocess_behavior: "completed" })).body;
  await expect.poll(() => project.has("again")).toBe(true);
  await api(`PUT backfills/${id}/cancel`);
  project.write("on");
  await expect.poll(backfills).toMatchObject([
    { state: "cancelled", runs: { success: 1, failed: 0, cancelled: 2 } },
    { state: "success", runs: { success: 3 } },
  ]);
  const values = (await api("GET dags/daily/dagRuns?order_by=logical_date")).body.dag_runs.map(
    async ({ dag_run_id }) =>
      (await api(`GET dags/daily/dagRuns/${dag_run_id}/taskInstances/a/xcomEntries/return_value`))
        .body.value,
  );
  expect(await Promise.all(values)).toEqual([2, 1, 1]);
});
