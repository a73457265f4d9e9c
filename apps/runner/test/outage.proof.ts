import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  HEARTBEAT_MS,
  FENCE_AFTER_MS,
  LEASE_MS,
  PAUSE_AFTER_MS,
  PAUSE_LIMIT_MS,
} from "../src/scheduling/liveness.ts";
import { createLink } from "./database-link.ts";
import { newDatabase, postgresUrl, query } from "./postgres.ts";
import { createProject, isAlive } from "./project.ts";

const valkeyUrl = process.env.MILLRACE_TEST_VALKEY_URL;
const FIVE_MINUTES = 300_000;

const dags = {
  "d.ts": `
    const begin = (name) => note("begun", name + " " + process.pid);
    export const d = defineDag({ id: "d", defaultArgs: { timeout: "2m" } }, (dag) => {
      const tasks = [
        dag.task("waits", {}, async () => { begin("waits"); await until("go"); }),
        dag.task("ends", {}, async () => { begin("ends"); await until("cut"); note("ended"); }),
        dag.task("asks", {}, async (_, ctx) => {
          begin("asks");
          await until("cut");
          await Promise.all([ctx.dags.state({ dagId: "d", runId: "r" }), ctx.dags.trigger({ dagId: "one", runId: "asked" })]);
        }),
        dag.add("shell", bash, { command: sh\`(env -i setsid sleep 600 & echo daemon $! >> begun); until [ -e go ]; do sleep 0.1; done\` }),
        dag.task("calls", {}, () => {}, { onSuccess: async () => { begin("callback"); await until("go"); note("called"); } }),
      ];
      dag.task("last", { word: variable("word") }, ({ word }) => note("last", word), { after: tasks });
    });
    export const one = defineDag({ id: "one" }, (dag) => {
      dag.task("a", {}, async (_, ctx) => { note("tries", process.pid); await until("go"); note("went", ctx.tryNumber); }, { retries: 1, retryDelay: "0s" });
    });`,
};

const isPaused = (pid) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

async function cluster(settings = {}) {
  const url = await newDatabase();
  const project = createProject(dags, {
    MILLRACE_DATABASE_URL: url,
    MILLRACE_SECRET_KEY: "k".repeat(32),
    ...settings,
  });
  /** Starts a scheduler or a worker that has a link of its own to the database. */
  async function start(command) {
    const link = await createLink(url);
    const started = project.start([command], { env: { MILLRACE_DATABASE_URL: link.url } });
    await expect.poll(() => started.output).toMatch(/Scheduling|Taking up to/);
    return Object.assign(started, { link });
  }
  const tries = async () =>
    (await query(url, "select task_id, state from millrace.task_try order by 1, try_number")).map(
      (row) => `${row.task_id} ${row.state}`,
    );
  /** Lets time pass for a process that reaches the database, and waits for each of its heartbeats. */
  async function keepBeating(ms) {
    const beats = async () => (await query(url, "select sum(beats) from millrace.process"))[0].sum;
    for (let left = ms; left > 0; left -= HEARTBEAT_MS) {
      const before = await beats();
      await project.clock.advance(HEARTBEAT_MS);
      await expect.poll(beats).not.toBe(before);
    }
  }
  return { url, project, start, tries, keepBeating };
}

/** A scheduler in the middle of the first try of the DAG "one". */
async function midTask() {
  const { project, start, ...rest } = await cluster();
  const scheduler = await start("scheduler");
  await project.ok("dags", "trigger", "one", "-r", "r");
  await expect.poll(() => project.notes("tries")).toHaveLength(1);
  return { ...rest, project, start, scheduler, pid: project.notes("tries")[0] };
}

describe.runIf(postgresUrl && process.platform === "linux")("an outage of the database", () => {
  test.each([
    { how: "refused", executor: "local", queue: "nowhere" },
    { how: "silent", executor: "queue", queue: "Postgres" },
    ...(valkeyUrl ? [{ how: "refused", executor: "queue", queue: "Valkey" }] : []),
  ])("fails no task in five minutes, $how, with the queue in $queue", async (setUp) => {
    const { project, start, tries, keepBeating } = await cluster({
      MILLRACE_EXECUTOR: setUp.executor,
      MILLRACE_QUEUE_URL: setUp.queue === "Valkey" ? valkeyUrl : "",
    });
    const holder = await start(setUp.executor === "local" ? "scheduler" : "worker");
    const early = setUp.executor === "local" ? undefined : start("scheduler");
    await project.ok("variables", "set", "word", "done");
    await early;
    await project.ok("dags", "trigger", "d", "-r", "r");
    await expect.poll(() => project.notes("begun")).toHaveLength(5);
    const both = [holder, await (early ?? start("scheduler"))];
    const pids = project.notes("begun").filter((line) => /^(waits|daemon|callback)/.test(line));

    for (const { link } of both) link.set(setUp.how);
    project.write("cut");
    await expect.poll(() => project.has("ended")).toBe(true);
    await project.clock.advance(FIVE_MINUTES - 2 * LEASE_MS);
    // The other scheduler comes back first, and sees the holder silent for two leases.
    both[1].link.set("open");
    await expect.poll(() => both[1].output).toContain("paused tasks go on");
    await keepBeating(2 * LEASE_MS);
    expect(pids.map((line) => isPaused(line.split(" ")[1]))).toEqual([true, true, true]);

    holder.link.set("open");
    project.write("go");
    await expect
      .poll(tries)
      .toEqual(
        ["a", "asks", "calls", "ends", "last", "shell", "waits"].map((id) => `${id} success`),
      );
    await expect.poll(() => project.notes("called")).toHaveLength(1);
    expect([project.notes("begun").length, project.notes("last")]).toEqual([5, ["done"]]);
  });

  test("of one scheduler alone has its paused try retried by another, and never resumed", async () => {
    const { project, start, scheduler, pid, tries, keepBeating } = await midTask();
    await start("scheduler");
    scheduler.link.set("silent");
    await keepBeating(PAUSE_AFTER_MS);
    await expect.poll(() => isPaused(pid)).toBe(true);
    project.write("go");
    await keepBeating(LEASE_MS);
    await expect.poll(tries).toEqual(["a failed", "a success"]);
    scheduler.link.set("open");
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(project.notes("went")).toEqual(["2"]);
  });

  test("has a paused try killed if its lease is gone afterwards", async () => {
    const { url, project, scheduler, pid, tries } = await midTask();
    scheduler.link.set("refused");
    await project.clock.advance(FENCE_AFTER_MS);
    // This is what a reaper on another machine does first.
    await query(url, "delete from millrace.process");
    project.write("go");
    scheduler.link.set("open");
    await expect.poll(tries).toEqual(["a failed", "a success"]);
    expect([isAlive(pid), project.notes("went")]).toEqual([false, ["2"]]);
  });

  test.each([
    ["passes the limit", ({ project }) => project.clock.advance(PAUSE_LIMIT_MS)],
    [
      "sees the runner freeze",
      async ({ project, scheduler }) => {
        scheduler.child.kill("SIGSTOP");
        project.clock.skip(FENCE_AFTER_MS);
      },
    ],
  ])("has a paused try killed when it %s", async (_, goOn) => {
    const { project, scheduler, pid } = await midTask();
    scheduler.link.set("refused");
    await project.clock.advance(FENCE_AFTER_MS);
    expect(isPaused(pid)).toBe(true);
    await goOn({ project, scheduler });
    await expect.poll(() => isAlive(pid)).toBe(false);
    project.write("go");
    scheduler.child.kill("SIGCONT");
    scheduler.link.set("open");
    await expect.poll(() => project.notes("went")).toEqual(["2"]);
    expect(await project.log("one", "a", "--try", "1")).toContain("its lease could not be renewed");
  });

  test.each(["refused", "silent"])(
    "that is %s just as a try is granted costs no try",
    async (how) => {
      const { project, start, tries } = await cluster();
      const { link } = await start("scheduler");
      const granted = link.goDeafAt(/insert into "task_try".*commit/s);
      await project.ok("dags", "trigger", "one", "-r", "r");
      await granted;
      await expect.poll(tries).toEqual(["a running"]);
      link.set(how);
      await project.clock.advance(2 * LEASE_MS);
      project.write("go");
      link.set("open");
      await expect.poll(tries).toEqual(["a success"]);
    },
  );
});
