import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { HEARTBEAT_MS, FENCE_AFTER_MS } from "../src/scheduling/liveness.ts";
import { createProject, guardianOf, isAlive } from "./project.ts";

/** One task that notes its pid at each try, waits for the file "go", and has every callback noted. */
const waiting = (options = "") => `
  const noting = (name) => ({ error }) => note("calls", name + " " + error.code);
  export default defineDag({ id: "d", onFailure: noting("run") }, (dag) => {
    dag.task("a", {}, async (_, ctx) => {
      note("pids", process.pid);
      await until("go");
      ctx.log.info("It went.");
      note("ends");
    }, { retryDelay: "0s", onFailure: noting("task"), ${options} });
  });`;

/** A run "r" whose first try is under way. */
async function midTask(code) {
  const project = createProject({ "d.ts": code });
  const scheduler = await project.scheduler();
  const waiter = project.start(["dags", "trigger", "d", "-r", "r", "--wait"]);
  await expect.poll(() => project.notes("pids")).not.toEqual([]);
  return { project, scheduler, waiter, pid: Number(project.notes("pids")[0]) };
}

async function tryNumbers(project) {
  const rows = await project.json("tasks", "states-for-dag-run", "d", "r");
  return rows.map((row) => row.try_number);
}

describe("a killed task process", () => {
  test("fails its task, is named in the log, and alerts once", async () => {
    const { project, scheduler, waiter, pid } = await midTask(waiting());
    process.kill(pid, "SIGKILL");
    expect(await waiter.done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("SIGKILL"),
    });
    await expect.poll(() => project.log("d", "a")).toContain("Called onFailure");
    expect(await project.log("d", "a")).toContain("was killed by SIGKILL");
    scheduler.child.kill("SIGTERM");
    await scheduler.done;
    expect(project.notes("calls").toSorted()).toEqual(["run run/failed", "task task/process-died"]);
  });

  test("counts as one try, while a retry callback outlasts several heartbeats", async () => {
    const onRetry = `onRetry: async () => { note("retries"); await until("called"); }`;
    const { project, waiter, pid } = await midTask(waiting(`retries: 1, ${onRetry}`));
    process.kill(pid, "SIGKILL");
    await expect.poll(() => project.notes("retries")).toHaveLength(1);
    await project.skipToHeartbeat();
    await project.skipToHeartbeat();
    project.write("called");
    await expect.poll(() => project.log("d", "a", "--try", "1")).toContain("Called onRetry");
    project.write("go");
    expect((await waiter.done).code).toBe(0);
    expect([await tryNumbers(project), project.notes("retries"), project.notes("calls")]).toEqual([
      [2],
      [""],
      [],
    ]);
  });
});

describe("a killed runner", () => {
  // Neither the task's process nor its shell would ever notice by itself.
  const stubborn = `
    import { execFileSync } from "node:child_process";
    const lives = (pid) => { try { return !/\\) Z /.test(fs.readFileSync("/proc/" + pid + "/stat", "utf8")); } catch { return false; } };
    export default defineDag({ id: "d" }, (dag) => {
      dag.task("a", {}, (_, ctx) => {
        if (ctx.tryNumber > 1) return note("survivors", fs.readFileSync("pids", "utf8").trim().split(" ").filter(lives));
        execFileSync("bash", ["-c", "trap '' TERM HUP; sleep 100 & echo $PPID $$ $! > pids; wait"]);
      }, { retries: 1, retryDelay: "0s" });
    });`;

  test("leaves no task process or grandchild, even after losing a guardian, and a restart resumes", async () => {
    const { project, scheduler, waiter } = await midTask(stubborn);
    const first = guardianOf(scheduler);
    process.kill(first, "SIGKILL");
    // A command takes long enough for the next guardian to be told of the task.
    await expect
      .poll(() => project.ok("pools", "list").then(() => guardianOf(scheduler) ?? first))
      .not.toBe(first);
    scheduler.child.kill("SIGKILL");
    const pids = project.read("pids").trim().split(" ");
    expect(pids).toHaveLength(3);
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);

    await project.scheduler();
    expect((await waiter.done).code).toBe(0);
    expect(await project.log("d", "a", "--try", "1")).toContain("This try was lost");
  });

  test("that took its guardian with it has its tasks killed before they are retried", async () => {
    const { project, scheduler, waiter } = await midTask(stubborn);
    scheduler.child.kill("SIGSTOP");
    process.kill(guardianOf(scheduler), "SIGKILL");
    scheduler.child.kill("SIGKILL");
    await project.scheduler();
    expect((await waiter.done).code).toBe(0);
    expect(project.notes("survivors")).toEqual([""]);
  });

  test("has its failure callbacks called by a second scheduler, which until then takes nothing of it", async () => {
    const { project, scheduler, waiter } = await midTask(waiting());
    await project.scheduler();
    expect(await project.states("d", "r")).toEqual({ a: "running" });
    scheduler.child.kill("SIGKILL");
    await scheduler.done;
    project.clock.skip(HEARTBEAT_MS);
    expect((await waiter.done).code).toBe(1);
    await expect
      .poll(() => project.notes("calls").toSorted())
      .toEqual(["run run/failed", "task task/lost"]);
    expect(project.notes("pids")).toHaveLength(1);
  });

  test("costs a sensor no try", async () => {
    const project = createProject({
      "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.add("s", waitForFile, { path: "go", pokeEvery: "20ms" }); });`,
    });
    const scheduler = await project.scheduler();
    const waiter = project.start(["dags", "trigger", "d", "-r", "r", "--wait"]);
    await expect.poll(() => project.log("d", "s")).toContain("Not yet");
    scheduler.child.kill("SIGKILL");
    await project.scheduler();
    project.write("go");
    expect((await waiter.done).code).toBe(0);
    expect(await tryNumbers(project)).toEqual([1]);
  });
});

test.each([
  [
    "is locked by another program",
    (project) => {
      const database = new DatabaseSync(project.path(".millrace/millrace.db"));
      database.exec("pragma busy_timeout = 30000; begin immediate");
      return () => database.close();
    },
  ],
  [
    "its disk is full or failing",
    (_, { child }) => {
      const limit = (size) => execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${size}:`]);
      limit(0);
      return () => limit("unlimited");
    },
  ],
])("work stalls and nothing is lost when the database says: %s", async (message, block) => {
  const { project, scheduler, waiter } = await midTask(waiting());
  const unblock = block(project, scheduler);
  project.write("go");
  await expect.poll(() => project.notes("ends")).toHaveLength(1);
  await expect.poll(() => scheduler.output).toMatch(new RegExp(`Work is stalled.*${message}`));
  unblock();

  expect((await waiter.done).code).toBe(0);
  await expect.poll(() => scheduler.output).toContain("Work goes on.");
  expect(await project.log("d", "a")).toContain("It went.");
  expect(project.notes("pids")).toHaveLength(1);
});

test("a task whose code cannot be written to disk waits, and loses no try", async () => {
  const project = createProject({ "d.ts": waiting() });
  await project.ok("dags", "trigger", "d", "-r", "r");
  rmSync(project.path(".millrace/bundles"), { recursive: true });
  for (const name of [".millrace/bundles", "go"]) project.write(name);
  await project.scheduler();
  await expect
    .poll(() => project.log("d", "a"))
    .toContain("It waits to begin. Millrace cannot write");
  rmSync(project.path(".millrace/bundles"));
  await expect.poll(() => project.states("d", "r")).toEqual({ a: "success" });
});

test("a frozen runner has its task killed before the lease ends, and retries it on waking", async () => {
  const { project, scheduler, waiter, pid } = await midTask(waiting("retries: 1"));
  scheduler.child.kill("SIGSTOP");
  project.clock.skip(FENCE_AFTER_MS);
  await expect.poll(() => isAlive(pid)).toBe(false);
  project.write("go");
  scheduler.child.kill("SIGCONT");
  expect((await waiter.done).code).toBe(0);
  expect(await project.log("d", "a", "--try", "1")).toContain("its lease could not be renewed");
});
