// The database is made to refuse one write, by a trigger, as it would refuse a bad value.
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { commitStep, takeStep } from "../src/engine/step.ts";
import { schedulingStatus } from "../src/runs/live-processes.ts";
import { endRunByHand } from "../src/runs/stop-run.ts";
import { HEARTBEAT_MS } from "../src/scheduling/liveness.ts";
import { sqliteDriver } from "../src/store/drivers/sqlite.ts";
import { stall } from "../src/store/drivers/stalls.ts";
import { listFaults } from "../src/store/queries/faults.ts";
import { createStore } from "../src/store/store.ts";
import { createProject } from "./project.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, leaseOwnerOf } from "./world.ts";

/** Makes such writes fail. Returns a function that mends that. */
async function refuse({ store: { db, dialect } }, event, table, condition) {
  const run = (text) => sql.raw(text).execute(db);
  const head = `create trigger refuse before ${event} on ${table} for each row when (${condition})`;
  if (dialect === "sqlite") await run(`${head} begin select raise(abort, 'It is refused'); end`);
  else {
    await run(
      `create function refuse() returns trigger language plpgsql as $$ begin raise 'It is refused'; end $$`,
    );
    await run(`${head} execute function refuse()`);
  }
  return () => run(`drop trigger refuse ${dialect === "sqlite" ? "" : `on ${table}`}`);
}

describe.each(databases)("on $name", (database) => {
  /** Two DAGs alike, with a run each that is yet to start. The run of "bad" has the key 1. */
  async function neighbours(config = {}, options = {}) {
    const world = await createWorld(database);
    const alerts = [];
    const build = (dag) => {
      const onFailure = ({ error }) => void alerts.push(error.code);
      const a = dag.task("a", {}, (_, ctx) => ctx.log.info("Hello."), { onFailure, ...options });
      dag.task("b", { a }, () => {});
    };
    await world.load(
      dagOf({ id: "bad", ...config }, build),
      dagOf({ id: "good", ...config }, build),
    );
    const [bad, good] = [await world.trigger("bad"), await world.trigger("good")];
    const faults = async () =>
      (await listFaults(world.store.db)).map(({ dagId, kind }) => `${dagId} ${kind}`);
    const states = () => Promise.all([bad, good].map(world.stateOf));
    async function wait(seconds) {
      for (let passed = 0; passed < seconds; passed += 4) {
        world.pass("4s");
        await world.settle();
      }
    }
    return { world, bad, good, alerts, faults, states, wait };
  }

  test.each([
    ["recorded", "update", "task_instance", "new.run = 1 and new.state = 'success'"],
    ["recorded", "update", "task_try", "new.run = 1"],
    ["started", "insert", "task_try", "new.run = 1"],
  ])("a try that cannot be %s, for an %s of %s, fails alone and alerts", async (what, ...write) => {
    const { world, bad, alerts, faults, states } = await neighbours();
    await refuse(world, ...write);
    await world.settle();
    expect(await states()).toEqual(["failed", "success"]);
    expect(await world.log(bad, "a")).toContain(`This try could not be ${what}: It is refused.`);
    expect([alerts, await faults()]).toEqual([[`task/not-${what}`], []]);
  });

  test.each([
    ["schedule", "update", "dag", "new.dag_id = 'bad'"],
    ["run", "insert", "task_instance", "new.run = 1"],
    ["run", "update", "task_instance", "new.run = 1 and new.state = 'running'"],
    ["run", "update", "task_instance", "new.run = 1 and new.task_id = 'b'"],
    ["run", "update", "run", "new.id = 1 and new.state = 'success'"],
  ])(
    "a %s fault in an %s of %s when %s is shown, told once, and ends when mended",
    async (kind, ...write) => {
      const { world, faults, states, wait } = await neighbours();
      const mend = await refuse(world, ...write);
      await world.settle();
      const began = world.now();
      await wait(20);
      expect((await states())[1]).toBe("success");
      expect(await listFaults(world.store.db, "bad")).toMatchObject([
        { kind, since: began, error: { message: expect.stringContaining("It is refused") } },
      ]);
      expect(world.notices()).toHaveLength(1);

      await mend();
      await wait(8);
      expect([await states(), await faults()]).toEqual([["success", "success"], []]);
    },
  );

  test("a run that cannot start lets the next of its DAG go, and cancelling ends its fault", async () => {
    const { world, bad, faults, wait } = await neighbours();
    const next = await world.trigger("bad");
    await refuse(world, "update", "run", "new.id = 1 and new.state = 'running'");
    await world.settle();
    expect([await world.stateOf(next), await faults()]).toEqual(["success", ["bad run"]]);
    await world.store.write((tx) => endRunByHand(tx, bad, "failed"));
    await wait(8);
    expect(await faults()).toEqual([]);
  });

  test("a retry that cannot be woken holds back no other", async () => {
    const { world, faults, states, wait } = await neighbours({}, { retries: 1, retryDelay: "1s" });
    await world.step();
    await world.crash();
    await refuse(world, "update", "task_instance", "new.run = 1 and new.state = 'scheduled'");
    await wait(4);
    expect([await states(), await faults()]).toEqual([["running", "success"], ["bad run"]]);
  });

  test.each([
    ["deadline", "insert", "new.run = 1"],
    ["callback", "update", "new.run = 1"],
  ])(
    "a %s that fails holds back neither its run nor other alerts, and follows when mended",
    async (kind, event, when) => {
      const late = [];
      const onDeadline = (_, ctx) => void late.push(ctx.dagId);
      const { world, faults, states, wait } = await neighbours({ deadline: "1s", onDeadline });
      const mend = await refuse(world, event, "callback", when);
      await wait(4);
      expect([await states(), late, await faults()]).toEqual([
        ["success", "success"],
        ["good"],
        [`bad ${kind}`],
      ]);
      await mend();
      await wait(8);
      expect([late, await faults()]).toEqual([["good", "bad"], []]);
    },
  );

  test("log lines that cannot be stored are named in their place, and cost the try nothing", async () => {
    const { world, bad, good, states } = await neighbours();
    await refuse(world, "insert", "log_chunk", "new.run = 1 and new.lines like '%Hello%'");
    await world.settle();
    expect(await states()).toEqual(["success", "success"]);
    expect(await world.log(bad, "a")).toBe(
      "2 lines of this log could not be stored: It is refused.",
    );
    expect(await world.log(good, "a")).toContain("Hello.");
  });

  test("a lost try that cannot be settled does not keep the others from being reaped", async () => {
    const { world, bad, states } = await neighbours({}, { retries: 1, retryDelay: "0s" });
    await world.step();
    await world.store.db.updateTable("run").set({ conf: "{" }).where("id", "=", bad.id).execute();
    await world.crash();
    await world.settle();
    expect((await states())[1]).toBe("success");
    expect(await world.log(bad, "a")).toContain("This try could not be recorded");
    expect(await world.log(bad, "a", 2)).toContain("This try could not be started");
  });

  const stepWith = (store, reports, wrap = (tx) => tx) =>
    commitStep(store, (tx) =>
      takeStep(wrap(tx), {
        leaseOwner: leaseOwnerOf("other"),
        capacity: { tasks: 0, moreTasks: 0, callbacks: 0 },
        logs: [],
        reports,
        startsRuns: true,
        random: () => 0,
      }),
    );

  test("a report that cannot even fail is handed back, and counts once mended", async () => {
    const { world, bad, good, faults } = await neighbours();
    await world.step();
    const reports = await Promise.all(world.running.map((attempt) => world.perform(attempt)));
    const mend = await refuse(world, "update", "task_instance", "new.run = 1");
    const { unsettled } = await stepWith(world.store, reports);
    expect(unsettled.map(({ attempt }) => attempt.key.run)).toEqual([bad.id]);
    expect([(await world.states(good)).a, await faults()]).toEqual(["success", ["bad record"]]);
    await mend();
    expect((await stepWith(world.store, unsettled)).unsettled).toEqual([]);
    expect((await world.states(bad)).a).toBe("success");
  });

  test("a stall of the database is nobody's fault, also while a culprit is being sought", async () => {
    const { world, bad, faults } = await neighbours();
    await world.step();
    const reports = [await world.perform(world.running[0])];
    const full = stall("store/disk-full", "The disk is full.", "Free some space.");
    const failing = (tx) => ({
      ...tx,
      version: () => Promise.reject(tx.savepoint ? full : new Error("Oops.")),
    });
    await expect(stepWith(world.store, reports, failing)).rejects.toBe(full);
    expect([(await world.states(bad)).a, await faults()]).toEqual(["running", []]);
  });

  test("scheduling is judged by the last step of any scheduler", async () => {
    const world = await createWorld(database);
    const status = () => schedulingStatus(world.store);
    const tell = (fields) => world.store.db.updateTable("process").set(fields).execute();
    expect(await status()).toEqual({ kind: "no-scheduler" });
    await world.step();
    const steppedAt = world.now();
    await tell({ stepped_at: steppedAt });
    expect(await status()).toEqual({ kind: "healthy", steppedAt });
    await tell({ step_error: JSON.stringify({ code: "store/locked" }) });
    expect(await status()).toEqual({ kind: "stuck", steppedAt, error: { code: "store/locked" } });
    world.pass("13s");
    await tell({ step_error: null, beat_at: world.now() });
    expect(await status()).toEqual({ kind: "stuck", steppedAt, error: null });
    await refuse(world, "insert", "setting", "true");
    expect(await status()).toMatchObject({
      kind: "stuck",
      steppedAt,
      error: { message: expect.stringContaining("It is refused") },
    });
    world.pass("20s");
    expect(await status()).toEqual({ kind: "no-scheduler" });
  });
});

test("a real scheduler stores why its steps fail, outlives a refused report, and needs no restart", async () => {
  const project = createProject({
    "d.ts": `export default defineDag({ id: "d" }, (dag) => { dag.task("a", {}, () => note("tries")); });`,
  });
  const scheduler = await project.scheduler();
  const store = await createStore(sqliteDriver(project.path(".millrace/millrace.db")));
  onTestFinished(() => store.close());
  const run = (text) => store.write((tx) => sql.raw(text).execute(tx.db));
  const status = () => schedulingStatus(store);

  await run("alter table fault rename to gone");
  project.clock.skip(HEARTBEAT_MS);
  await expect
    .poll(status)
    .toMatchObject({ kind: "stuck", error: { message: expect.stringContaining("no such table") } });
  await run("alter table gone rename to fault");
  await expect.poll(status).toMatchObject({ kind: "healthy" });

  const mend = await refuse({ store }, "update", "task_instance", "old.state = 'running'");
  const waiter = project.start(["dags", "trigger", "d", "--wait"]);
  await expect.poll(() => scheduler.output).toContain("could not be stored: It is refused.");
  await mend();
  project.clock.skip(HEARTBEAT_MS);
  expect((await waiter.done).code).toBe(0);
  expect(project.notes("tries")).toHaveLength(1);
});
