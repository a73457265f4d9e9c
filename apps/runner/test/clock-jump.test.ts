import { waitForFile } from "@millrace/core";
import { describe, expect, test } from "vitest";
import { resetSchedules } from "../src/actions/reset-schedule.ts";
import { viewDagsAheadOfClock } from "../src/views/installation.ts";
import { viewRuns } from "../src/views/runs.ts";
import { viewWhy } from "../src/views/why.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail, spanOf, tester } from "./world.ts";

describe.each(databases)("on $name, after a clock that was a year ahead", (database) => {
  async function jumped(config, build?, meanwhile = (world) => world.settle()) {
    const world = await createWorld(database);
    await world.load(
      dagOf(config, build),
      dagOf({ id: "other", schedule: "@daily", pausedOnCreation: true }),
    );
    await world.settle();
    world.setClock("2025-01-10T00:00:30Z");
    await meanwhile(world);
    world.setClock("2024-01-10T00:01:00Z");
    return world;
  }
  const why = (world, subject = {}) => viewWhy(world.runner, { dagId: "d", ...subject });
  const real = async (world) => (await world.runs()).filter(({ type }) => type === "scheduled");

  test("why names it, and the reset brings the schedule back", async () => {
    const world = await jumped({ schedule: "@daily" });
    expect(await why(world)).toMatchObject({
      kind: "clock-jumped",
      remedy: { command: "millrace dags reset-schedule d" },
    });
    expect(await viewDagsAheadOfClock(world.runner)).toEqual([
      { dag_id: "d", reached_at: "2025-01-10T00:00:00Z" },
    ]);

    expect(await resetSchedules(world.runner, tester)).toEqual([{ dag_id: "d", early_runs: 1 }]);
    expect(await resetSchedules(world.runner, tester)).toEqual([]);
    await world.settle();
    expect((await why(world)).kind).toBe("not-due");
    world.pass("1d");
    await world.settle();
    expect((await real(world)).map(spanOf)).toEqual([
      "01-09T00:00/01-10T00:00",
      "01-10T00:00/01-11T00:00",
    ]);
    expect((await viewRuns(world.runner, "d", {}))[0].logical_date).toBe("2024-01-10T00:00:00Z");

    // The interval that ran a year early runs again when it has really ended.
    world.setClock("2025-01-10T00:00:30Z");
    await world.settle();
    expect((await real(world)).at(-1)).toMatchObject({
      state: "success",
      interval_end: Date.parse("2025-01-10"),
    });
    expect(await world.runs()).toHaveLength(4);
  });

  test("a catch-up runs again each interval that it ran early, also those that have ended since", async () => {
    const config = { schedule: "@daily", catchup: true, startDate: "2024-01-09" };
    const world = await jumped(config, undefined, async (world) => {
      await world.step();
      for (let runs = 0; runs < 4; runs++) await world.finish("a");
    });
    world.pass("2d");
    await resetSchedules(world.runner, tester, "d");
    await world.settle();
    expect(
      (await real(world)).map((run) => [spanOf(run), run.state, run.queued_at <= world.now()]),
    ).toEqual([
      ["01-09T00:00/01-10T00:00", "success", true],
      ["01-10T00:00/01-11T00:00", "success", true],
      ["01-11T00:00/01-12T00:00", "success", true],
    ]);
  });

  test("a retry and a sensor that went to sleep in the future wake in time", async () => {
    const build = (dag) => {
      dag.task("a", {}, (_, ctx) => ctx.tryNumber === 1 && fail(), {
        retries: 1,
        retryDelay: "5m",
      });
      dag.add("s", waitForFile, {
        path: "/no/such/file",
        pokeEvery: "1m",
        giveUpAfter: "10m",
        onGiveUp: "skip",
      });
    };
    const world = await jumped({}, build, (world) =>
      world.trigger("d", { runId: "r" }).then(() => world.settle()),
    );
    expect((await why(world, { runOrDate: "r", taskId: "a" })).kind).toBe("clock-jumped");
    await resetSchedules(world.runner, tester);
    await world.settle();
    const [run] = await world.runs();
    expect(await world.states(run)).toEqual({ a: "up_for_retry", s: "up_for_reschedule" });
    world.pass("11m");
    await world.settle();
    expect(await world.states(run)).toEqual({ a: "success", s: "skipped" });
  });
});
