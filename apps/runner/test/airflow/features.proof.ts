// What is too slow for `npm test`, on the newest Airflow.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive } from "../project.ts";
import { clearValuesIn } from "../clear-values.ts";
import { airflowProject, airflows, serve } from "./project.ts";

const LABEL = "a-label-read-at-load";

test("other interpreters, limits, teardowns, backfills, aliases, state, cancels and crashes", async () => {
  const project = airflowProject(airflows[0]);
  cpSync(new URL("more", import.meta.url), project.path("dags"), { recursive: true });
  project.write("dags/label.txt", LABEL);
  await project.ok("variables", "set", "region", "north");
  const { server, api, get, until, reader, run, runsOf } = await serve(project);
  await until(async () => (await get("dags")).total_entries).toBe(8);

  expect(await (await run("interpreters")).xcom("other")).toEqual([2, "north"]);

  const bounds = await run("bounds");
  expect(await bounds.log("large")).toContain("A return value may take 8 MiB");
  expect(await bounds.log("long")).toContain("raise AIRFLOW__CORE__MAX_MAP_LENGTH");
  expect(await bounds.xcom("terminates")).toBe(-15);
  expect(await bounds.xcom("count__1")).toEqual([1, LABEL.length]);
  expect(await clearValuesIn(project, [LABEL, Buffer.from(LABEL).toString("base64")])).toEqual([]);

  const tidy = await run("tidy");
  expect([tidy.state, await tidy.states()]).toEqual([
    "failed",
    { create: "success", work: "failed", drop: "success" },
  ]);

  const dates = ["--from-date", "2024-05-01", "--to-date", "2024-05-03"];
  await project.ok("backfill", "create", "--dag-id", "past", ...dates);
  const days = await runsOf("past", 3);
  expect(await Promise.all(days.map((day) => day.xcom("total")))).toEqual([1, 2, 3]);
  expect(await days[2].states()).toMatchObject({ publish: "skipped" });

  await run("through_alias");
  const [onAlias] = await runsOf("on_alias", 1);
  expect(await onAlias.xcom("read")).toEqual(["x-shop://day-1", { rows: 3 }, 1]);

  expect(await (await run("state")).xcom("resume")).toEqual(["j-1", 1]);
  expect(await (await run("state")).xcom("resume")).toEqual(["j-1", 2]);

  const hang = async (dag_run_id, count) => {
    await api("POST dags/hangs/dagRuns", { logical_date: null, dag_run_id });
    await until(() => project.notes("pids.txt")).toHaveLength(count);
    return reader(`dags/hangs/dagRuns/${dag_run_id}`);
  };
  const living = () => project.notes("pids.txt").filter(isAlive);
  const cancelled = await hang("cancelled", 2);
  await until(() => cancelled.xcom("hang", "job")).toBe(7);
  await api(`POST ${cancelled.path}/cancel`, {});
  await until(living).toEqual([]);
  expect((await get("variables/killed")).value).toBe("yes");

  await hang("crashed", 4);
  expect(living()).toHaveLength(2);
  server.process.child.kill("SIGKILL");
  await until(living).toEqual([]);
});
