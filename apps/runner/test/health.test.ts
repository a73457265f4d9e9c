import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { HEARTBEAT_MS } from "../src/scheduling/liveness.ts";
import { startServer } from "./server.ts";

test("health, readiness, doctor, why and the metrics all judge by the last committed step", async () => {
  const { api, anonymous, project } = await startServer({
    "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.task("a", {}, () => {}); });`,
  });
  const database = new DatabaseSync(project.path(".millrace/millrace.db"));
  onTestFinished(() => database.close());
  database.exec("pragma busy_timeout = 30000");
  const ready = async (query = "") => (await anonymous(`GET monitor/ready${query}`)).status;
  const metrics = async () => (await api("GET /metrics")).text;
  const errors = async () =>
    JSON.parse((await project.run("doctor", "-o", "json")).stdout).filter(
      ({ status }) => status === "error",
    );
  const why = async () => (await project.json("why", "d", "r"))[0];
  expect(await ready()).toBe(200);
  expect(await metrics()).toContain("millrace_scheduler_healthy 1");

  // The heartbeat goes on, while every step fails.
  database.exec("alter table callback rename to gone");
  await api("POST dags/d/dagRuns", { logical_date: null, dag_run_id: "r" });
  project.clock.skip(HEARTBEAT_MS);
  await expect.poll(ready).toBe(503);
  expect(await ready("?only=metadatabase")).toBe(200);
  expect(await anonymous("GET monitor/health")).toMatchObject({
    status: 200,
    body: { scheduler: { status: "unhealthy" } },
  });
  expect(await metrics()).toContain("millrace_scheduler_healthy 0");
  const cause = expect.stringContaining("no such table");
  expect(await why()).toEqual({ kind: "scheduler-stuck", sentence: cause });
  expect(await errors()).toMatchObject([{ check: "scheduler", message: cause }]);

  // Now only this DAG cannot be scheduled, which is no reason to take the server out.
  database.exec(`create trigger refuse before insert on task_instance begin select raise(abort, 'It is refused'); end;
    alter table gone rename to callback`);
  await expect.poll(metrics).toContain('millrace_dag_set_aside{dag_id="d"} 1');
  await expect.poll(ready).toBe(200);
  const refused = expect.stringContaining("It is refused");
  await expect.poll(why).toEqual({ kind: "set-aside", sentence: refused });
  await expect.poll(errors).toMatchObject([{ check: "scheduler", message: refused }]);
});
