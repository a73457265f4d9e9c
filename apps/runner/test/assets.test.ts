import { readFileSync } from "node:fs";
import { allOf, anyOf, asset, each } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { postAssetUpdate } from "../src/actions/assets.ts";
import { registerFiles } from "../src/loader/register-files.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, fileOf, manifestOf, tester } from "./world.ts";

const [x, y, z] = ["x", "y", "z"].map((id) => asset(`test://${id}`));
const producer = (id, { work = () => {}, inputs = {}, ...config } = {}) =>
  dagOf({ id, schedule: "@daily", pausedOnCreation: true, ...config }, (dag) =>
    dag.task("make", inputs, work, { outlets: [asset(`test://${id}`)] }),
  );
const isConsumer = (attempt) => attempt.request.run.dagId === "d";
const pad = (number) => String(number).padStart(2, "0");
const days = (first, last = first) => `01-${pad(first)}T00:00/01-${pad(last + 1)}T00:00`;
const typed = (text) => text && { text, field: "The date" };

describe.each(databases)("on $name", (database) => {
  async function consuming(config, ...others) {
    const world = await createWorld(database);
    await world.load(producer("x"), producer("y"), dagOf(config), ...others);
    /** Runs the asset's producer for that time of January. */
    const update = async (id, day, { hour = 0, isHeld } = {}) => {
      await world.trigger(id, { date: Date.UTC(2024, 0, day, hour) });
      await world.settle(isHeld);
    };
    const post = async (id, { date, start, end, isHeld } = {}) => {
      const request = {
        uri: `test://${id}`,
        date: typed(date),
        start: typed(start),
        end: typed(end),
      };
      const posted = await postAssetUpdate(world.runner, tester, request);
      await world.settle(isHeld);
      return posted;
    };
    const why = async (runOrDate) =>
      (await viewWhy(world.runner, { dagId: "d", runOrDate })).sentence;
    return { world, update, post, why };
  }

  test("two inputs stay in step, and `why` names the time that one lacks", async () => {
    const { world, update, why } = await consuming({ schedule: [x, y] });
    expect(await why()).toContain("waits for an update of test://x and test://y.");
    await update("x", 1);
    await update("x", 2);
    expect(await why()).toContain("test://y to hold 2024-01-01T00:00:00Z to 2024-01-03T00:00:00Z.");
    await update("y", 1);
    await update("y", 2);
    await update("x", 3);
    await update("y", 5);
    expect(await world.spans()).toEqual([days(1), days(2)]);
    expect(await why("2024-01-05")).toBe(
      'DAG "d" waits for test://x to hold 2024-01-05T00:00:00Z to 2024-01-06T00:00:00Z.',
    );
    await update("y", 3);
    expect(await world.spans()).toEqual([days(1), days(2), days(3)]);
  });

  test("only intervals within startDate and endDate get a run, and no other update is kept", async () => {
    const dates = { startDate: "2024-01-02", endDate: "2024-01-03" };
    const { world, update, post, why } = await consuming({ schedule: [x, y], ...dates });
    for (const day of [1, 2, 3, 4]) for (const id of ["x", "y"]) await update(id, day);
    await post("x");
    await post("y");
    expect(await world.spans()).toEqual([days(2), days(3)]);
    expect(await why("2024-01-04")).toContain("outside the DAG's startDate and endDate");
    const waiting = world.store.db
      .selectFrom("asset_delivery")
      .selectAll()
      .where("run", "is", null);
    expect(await waiting.execute()).toEqual([]);
  });

  test("a day waits for its last hour, and runs again for a corrected one after a cleaning", async () => {
    const { world, update, why } = await consuming(
      { schedule: [x, y] },
      producer("x", { schedule: "0 */6 * * *" }),
    );
    await update("y", 1);
    for (const hour of [0, 6, 18]) await update("x", 1, { hour });
    expect(await why()).toContain("test://x to hold 2024-01-01T12:00:00Z to 2024-01-01T18:00:00Z.");
    await update("x", 1, { hour: 12 });
    expect(await world.spans()).toEqual([days(1)]);
    await world.clean();
    await update("x", 1, { hour: 6 });
    expect(await world.spans()).toEqual([days(1)]);
  });

  test.each([
    ["queue", [1, 2, 3, 4, 5, 6, 8].map((day) => days(day))],
    ["merge", [days(1), days(2, 6), days(8)]],
  ])("what piles up behind a busy DAG, with whenBusy %s", async (whenBusy, spans) => {
    const { world, update, why } = await consuming({ schedule: [x], whenBusy });
    for (const day of [1, 2, 3, 4, 5, 6, 8]) await update("x", day, { isHeld: isConsumer });
    expect(await why("2024-01-05")).toContain("waits behind");
    await world.settle();
    expect(await world.spans()).toEqual(spans);
  });

  test("an update joins a run that has not started, and waits for one that has", async () => {
    const { world, update } = await consuming({ schedule: [x], maxActiveRuns: 2 });
    for (const day of [1, 1, 1, 2, 3, 3]) await update("x", day, { isHeld: isConsumer });
    expect(await world.spans()).toEqual([days(1), days(2), days(3)]);
    await world.settle();
    expect(await world.spans()).toEqual([days(1), days(2), days(3), days(1)]);
  });

  test("any of runs for each update, also within all of", async () => {
    const seen = [];
    const reads = (dag) =>
      dag.task("a", {}, async (_, ctx) => void seen.push(await ctx.assetUpdates()));
    const { world, update, post, why } = await consuming(
      { schedule: [z, anyOf(x, y)] },
      dagOf({ id: "e", schedule: anyOf(x, allOf(y, z)) }, reads),
    );
    await post("z", { date: "2024-01-01" });
    expect(await why()).toMatch(/test:\/\/x to hold .*, or else for test:\/\/y to hold/);
    await update("y", 1);
    await update("x", 2);
    await update("y", 3);
    expect([await world.spans(), await world.spans("e")]).toEqual([[days(1)], [days(1), days(2)]]);
    expect(seen[0]).toMatchObject([
      { uri: z.uri, start: new Date("2024-01-01"), source: null },
      { uri: y.uri, end: new Date("2024-01-02"), source: { dagId: "y", taskId: "make" } },
    ]);
  });

  test("an update with no interval releases the intervals that wait, and is then used up", async () => {
    const { world, update, post } = await consuming({ schedule: [x, z] });
    for (const day of [1, 2, 3, 4]) await update("x", day);
    await post("z");
    await update("x", 5);
    expect(await world.spans()).toEqual([1, 2, 3, 4].map((day) => days(day)));
    await post("z");
    await post("z");
    await update("x", 6);
    expect((await world.spans()).slice(4)).toEqual([days(5), days(6)]);
  });

  test("a run for updates with no interval hands on none", async () => {
    const middle = producer("z", { schedule: [x, y], pausedOnCreation: false });
    const { world, post } = await consuming({ schedule: [z] }, middle);
    await post("x");
    world.pass("1h");
    await post("y");
    expect([await world.spans("z"), await world.spans()]).toEqual([
      ["01-10T00:00/01-10T01:00"],
      ["01-10T00:00/01-10T00:00"],
    ]);
  });

  test("a posted date is the producer's run, and a correction repeats the intervals that it touches", async () => {
    const { world, post } = await consuming(
      { schedule: [x] },
      producer("x", { schedule: "0 5 * * *" }),
    );
    await post("x", { date: "2024-01-01" });
    await post("x", { date: "2024-01-02" });
    await post("x", { start: "2024-01-02T04:00", end: "2024-01-02T06:00" });
    const both = ["01-01T05:00/01-02T05:00", "01-02T05:00/01-03T05:00"];
    expect(await world.spans()).toEqual([...both, ...both]);
    await world.trigger("d", { date: Date.parse("2024-01-02T12:00Z") });
    expect((await world.spans()).at(-1)).toBe(both[1]);
  });

  test("an update that one alternative takes can still complete another", async () => {
    const { world, post } = await consuming({ schedule: [x, anyOf(y, z)] });
    for (const id of ["x", "y"]) await post(id, { date: "2024-01-03" });
    await post("z", { start: "2024-01-01", end: "2024-01-04" });
    for (const date of ["2024-01-02", "2024-01-01"])
      for (const id of ["y", "x"]) await post(id, { date });
    expect(await world.spans()).toEqual([days(3), days(2), days(1), days(1, 3)]);
  });

  test("a wide post does not widen the runs for the producer's own days", async () => {
    const { world, update, post } = await consuming({ schedule: [x] });
    await post("x", { start: "2024-01-01", end: "2024-01-08" });
    await update("x", 3);
    expect(await world.spans()).toEqual([days(1, 7), days(3)]);
  });

  test("a bad post is refused, and leaves nothing", async () => {
    const { world, post } = await consuming({ schedule: [z] });
    await expect(post("zz")).rejects.toMatchObject({ code: "asset/unknown" });
    for (const given of [
      { start: "2024-01-01" },
      { start: "2024-01-01", end: "2024-01-01" },
      { date: "2024-01-01", start: "2024-01-01", end: "2024-01-02" },
      { date: "2024-01-01T06:00" },
      { start: "2024-01-01", end: "2042-01-01" },
    ])
      await expect(post("z", given)).rejects.toMatchObject({ code: "asset/invalid-interval" });
    expect(await world.store.db.selectFrom("asset_event").selectAll().execute()).toEqual([]);
  });

  test("updates outlast a pause, an edit and a cleaning, and used ones do not come back", async () => {
    const { world, update } = await consuming({ schedule: [x] });
    await update("x", 1);
    await world.pause(true);
    await update("x", 2);
    await world.load(dagOf({ schedule: [x] }));
    await world.clean();
    await world.pause(false);
    await world.settle();
    expect(await world.spans()).toEqual([days(2)]);
  });

  test("an edit that drops the missing input releases what waited for it", async () => {
    const { world, update } = await consuming({ schedule: [x, y] });
    await update("x", 1);
    await update("y", 2);
    await world.load(dagOf({ schedule: [x] }));
    await world.settle();
    expect(await world.spans()).toEqual([days(1)]);
  });

  test.each([
    ["a failure", { work: fail }, 0],
    ["a skip", { work: (_, ctx) => ctx.skip("No data.") }, 0],
    ["a map of three", { inputs: { n: each([1, 2, 3]) } }, 1],
  ])("%s updates the asset as often as it should", async (_, task, count) => {
    const { world, update } = await consuming({ schedule: [x] }, producer("x", task));
    await update("x", 1);
    expect(await world.runs()).toHaveLength(count);
  });

  test("a report that is handed in twice updates the asset once", async () => {
    const { world, update } = await consuming({ schedule: [x] });
    await update("x", 1, { isHeld: () => true });
    const report = await world.perform(world.running[0]);
    for (let times = 0; times < 2; times++) {
      await world.step([report]);
      await world.settle();
    }
    expect(await world.runs()).toHaveLength(1);
  });
});

test("with Airflow's rule the scheduler makes the runs that Airflow's did", async () => {
  const world = await createWorld(databases[0]);
  const cases = ["asset-conditions", "asset-runs-held-back"].flatMap((name) =>
    JSON.parse(
      readFileSync(new URL(`../../conformance/vectors/${name}.json`, import.meta.url), "utf8"),
    ),
  );
  for (const { id, condition, steps, expected } of cases) {
    const own = await manifestOf(dagOf({ id }));
    const renamed = JSON.parse(JSON.stringify(condition).replace(/"(\w)"/g, `"${id}/$1"`));
    const manifest = {
      ...own,
      behaviours: { ...own.behaviours, assetRuns: "sinceLastRun" },
      timetable: { ...own.timetable, schedule: { kind: "assets", condition: renamed } },
    };
    await world.store.write((tx) => registerFiles(tx, [fileOf(manifest)], []));
    const made = [];
    let isHolding = false;
    for (const [index, step] of steps.entries()) {
      const before = (await world.runs(id)).length;
      if (step === "pause" || step === "unpause") await world.pause(step === "pause", id);
      else if (typeof step === "string") isHolding = step === "hold";
      // Each update is of another day, which this rule must not mind.
      for (const [place, name] of Array.isArray(step) ? step.entries() : []) {
        const date = typed(`2023-${index + 1}-${place + 1}`);
        await postAssetUpdate(world.runner, tester, { uri: `${id}/${name}`, date });
      }
      for (const run of isHolding ? [] : await world.runs(id))
        if (run.state === "running") await world.cancel(run);
      world.parallelism = 0;
      await world.step();
      made.push((await world.runs(id)).length - before);
    }
    expect(made, id).toEqual(expected);
  }
});
