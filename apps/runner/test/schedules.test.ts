import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, isTry } from "./world.ts";

const DAILY = { schedule: "@daily", catchup: true, startDate: "2024-01-07" };
const MINUTELY = { schedule: "* * * * *" };

describe.each(databases)("on $name", (database) => {
  test("runs fall on the local times that a cron names, across a clock change", async () => {
    const world = await createWorld(database, "2023-03-11T00:00-08:00");
    const zone = { timezone: "America/Los_Angeles", startDate: "2023-03-11" };
    const fired = { twice: [], fourly: [] };
    const noting = (id, schedule) =>
      dagOf({ id, schedule, ...zone }, (dag) =>
        dag.task("a", {}, (_, ctx) => void fired[id].push(ctx.format(ctx.now(), "%d %H:%M"))),
      );
    await world.load(noting("twice", "0 7,9 * * *"), noting("fourly", "20 */4 * * *"));
    for (; world.now() < Date.parse("2023-03-14T00:00-07:00"); world.pass("1m"))
      await world.step().then(() => world.running.length > 0 && world.settle());

    // The first tick only opens an interval.
    const ticks = (...times) =>
      [11, 12, 13].flatMap((day) => times.map((time) => `${day} ${time}`)).slice(1);
    expect(fired).toEqual({
      twice: ticks("07:00", "09:00"),
      fourly: ticks("00:20", "04:20", "08:20", "12:20", "16:20", "20:20"),
    });
  });

  test("a daily run covers a day once it has closed, and each row loads once", async () => {
    const world = await createWorld(database, "2024-01-07T00:00Z");
    const rows = Array.from({ length: 72 }, (_, hour) => world.now() + hour * 3_600_000);
    const loaded = [];
    const load = (_, { dataIntervalStart: from, dataIntervalEnd: to }) =>
      void loaded.push(...rows.filter((row) => row >= from && row < to && row < world.now()));
    await world.load(dagOf(DAILY, (dag) => dag.task("load", {}, load)));
    for (let hours = 0; hours <= 72; hours += 6, world.pass("6h")) await world.settle();

    expect(await world.spans()).toEqual([
      "01-07T00:00/01-08T00:00",
      "01-08T00:00/01-09T00:00",
      "01-09T00:00/01-10T00:00",
    ]);
    expect(loaded).toEqual(rows);
  });

  test("unpausing without catch-up runs only the newest interval, and tells of the gap", async () => {
    const world = await createWorld(database);
    await world.load(dagOf(MINUTELY));
    await world.settle();
    await world.pause(true);
    for (let minute = 0; minute < 5; minute++) {
      world.pass("1m");
      await world.settle();
    }
    await world.pause(false);
    await world.settle();

    expect(await world.spans()).toEqual(["01-09T23:59/01-10T00:00", "01-10T00:04/01-10T00:05"]);
    expect(world.notices()).toEqual([
      expect.stringContaining("No run covers 2024-01-10T00:00:00.000Z to 2024-01-10T00:04:00.000Z"),
    ]);
  });

  test("the scheduler sleeps until the next interval ends", async () => {
    const world = await createWorld(database);
    await world.load(dagOf(MINUTELY));
    expect(await world.settle()).toBe(30_000);
  });

  test("a night of sleep brings one run without catch-up, and a trickle with it", async () => {
    const world = await createWorld(database);
    const catching = {
      id: "catching",
      schedule: "*/10 * * * *",
      catchup: true,
      startDate: "2024-01-10",
    };
    await world.load(dagOf(MINUTELY), dagOf(catching));
    await world.settle();
    world.pass("8h");
    await world.step();
    expect((await world.runs()).map((run) => run.state)).toEqual(["success", "running"]);
    expect((await world.runs("catching")).map((run) => run.state)).toEqual(["running", "queued"]);

    await world.settle();
    expect(await world.runs()).toHaveLength(2);
    const starts = world.started.flatMap(({ request: { run } }) =>
      run.dagId === "catching" ? run.intervalStart : [],
    );
    expect(starts).toEqual(
      Array.from({ length: 48 }, (_, index) => Date.parse("2024-01-10") + index * 600_000),
    );
  });

  test.each([false, true])(
    "a clock that is put back repeats no interval (catch-up: %s)",
    async (catchup) => {
      const world = await createWorld(database);
      await world.load(dagOf({ schedule: "@hourly", catchup, startDate: "2024-01-09T23:00" }));
      for (const time of ["10T00:30", "10T01:30", "09T22:30", "10T00:30", "10T01:30", "10T02:30"]) {
        world.setClock(`2024-01-${time}Z`);
        // Makes the scheduler look at the DAG, whatever its timer says.
        await world.pause(false);
        await world.settle();
      }
      expect(await world.spans()).toEqual([
        "01-09T23:00/01-10T00:00",
        "01-10T00:00/01-10T01:00",
        "01-10T01:00/01-10T02:00",
      ]);
    },
  );

  test.each([
    ["queue", ["running", "queued", "queued"], 0],
    ["skip", ["running"], 2],
  ])("intervals that fall due at the cap, with whenBusy %s", async (whenBusy, states, notices) => {
    const world = await createWorld(database);
    await world.load(dagOf({ ...MINUTELY, whenBusy }));
    for (let minute = 0; minute < 3; minute++, world.pass("1m")) await world.step();
    expect((await world.runs()).map((run) => run.state)).toEqual(states);
    expect(world.notices().filter((text) => text.includes("at maxActiveRuns"))).toHaveLength(
      notices,
    );
  });

  test("a manual run starts while the DAG is paused, and does not move its schedule", async () => {
    const world = await createWorld(database);
    await world.load(dagOf({ schedule: "@daily", pausedOnCreation: true }));
    await world.trigger();
    await world.settle();
    expect(await world.runs()).toMatchObject([{ type: "manual", state: "success" }]);
    await world.pause(false);
    await world.settle();
    expect(await world.spans()).toEqual(["01-09T00:00/01-10T00:00", "01-09T00:00/01-10T00:00"]);
  });

  test("a DAG that ran once and then gets a schedule loses no interval", async () => {
    const world = await createWorld(database);
    await world.load(dagOf({ ...DAILY, schedule: "@once", startDate: "2024-01-08" }));
    await world.settle();
    await world.load(dagOf({ ...DAILY, startDate: "2024-01-08" }));
    await world.settle();
    expect(await world.spans()).toEqual([
      "01-08T00:00/01-08T00:00",
      "01-08T00:00/01-09T00:00",
      "01-09T00:00/01-10T00:00",
    ]);
  });

  test("more DAGs than one step takes fall due together, and all run", async () => {
    const world = await createWorld(database);
    await world.load(
      ...Array.from({ length: 60 }, (_, index) => dagOf({ id: `d${index}`, ...MINUTELY })),
    );
    await world.step();
    expect(world.running).toHaveLength(60);
  });

  describe("deadlines", () => {
    const alerting = (alerts, config, build) =>
      dagOf(
        { deadline: "10m", onFailure: ({ error }) => void alerts.push(error.message), ...config },
        build,
      );

    test("a late run alerts once and goes on, and so does one that never started", async () => {
      const [world, alerts] = [await createWorld(database), []];
      await world.load(alerting(alerts));
      for (const runId of ["first", "second"]) await world.trigger("d", { runId });
      expect(await world.settle(isTry)).toBe(600_000);
      for (let round = 0; round < 2; round++) {
        world.pass("10m");
        await world.settle(isTry);
      }
      await world.settle();
      expect(alerts.toSorted((a, b) => a.localeCompare(b))).toEqual([
        'Run "first" of DAG "d" missed its deadline of 10m and is still running.',
        'Run "second" of DAG "d" missed its deadline of 10m and has not started.',
      ]);
      expect((await world.runs()).map((run) => run.state)).toEqual(["success", "success"]);
    });

    test("a run that ends in time raises none, even when it catches up on old intervals", async () => {
      const [world, alerts] = [await createWorld(database), []];
      await world.load(alerting(alerts, DAILY));
      await world.settle();
      world.pass("1h");
      await world.settle();
      expect(await world.runs()).toHaveLength(3);
      expect(alerts).toEqual([]);
    });

    test("a DAG whose file broke alerts for its next run, and piles up no more", async () => {
      const [world, alerts] = [await createWorld(database), []];
      await world.load(alerting(alerts, { schedule: "@daily" }));
      await world.settle();
      await world.breakFile();
      for (let day = 0; day < 3; day++) {
        world.pass("25h");
        await world.settle();
      }
      expect(alerts).toEqual([expect.stringMatching(/2024-01-11.*has not started/)]);
      await world.load(alerting([], { schedule: "@daily" }));
      await world.settle();
      expect((await world.runs()).map((run) => run.state)).toEqual(Array(3).fill("success"));
    });

    test("a run that fell due while no scheduler ran alerts when one returns", async () => {
      const [world, alerts] = [await createWorld(database), []];
      await world.load(alerting(alerts, { schedule: "@daily" }));
      await world.settle();
      world.pass("25h");
      await world.settle();
      expect(alerts).toEqual([expect.stringContaining("scheduled__2024-01-11")]);
    });
  });
});
