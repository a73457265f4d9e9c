import { describe, expect, test } from "vitest";
import { databases } from "./stores.ts";
import { createWorld, dagOf, fail } from "./world.ts";

const CATCHING = { schedule: "@daily", catchup: true, startDate: "2024-01-07" };

describe.each(databases)("on $name", (database) => {
  async function threeDays(config = {}, build) {
    const world = await createWorld(database);
    await world.load(dagOf({ ...CATCHING, ...config }, build));
    await world.settle();
    return world;
  }

  test("a dry run counts what a real one then deletes", async () => {
    const world = await threeDays();
    const counts = { dag_run: 3, task_instance: 3, task_try: 3, log: 3, task_files: 0 };
    expect(await world.clean({ isDryRun: true, batchSize: 2 })).toEqual(counts);
    expect(await world.clean({ batchSize: 2 })).toEqual(counts);
    for (const table of ["run", "task_instance", "task_try", "log_chunk"])
      expect(await world.store.db.selectFrom(table).selectAll().execute()).toEqual([]);
  });

  test("neither catch-up, an edit nor a backfill runs a cleaned interval again", async () => {
    const world = await threeDays();
    await world.clean();
    await world.load(dagOf({ ...CATCHING, startDate: "2024-01-06" }));
    await world.pause(true);
    await world.pause(false);
    await world.backfill("2024-01-07", "2024-01-09");
    world.pass("1d");
    await world.settle();
    expect(await world.spans()).toEqual(["01-10T00:00/01-11T00:00"]);
  });

  test("catch-up does not run an interval whose backfill run was cleaned", async () => {
    const world = await threeDays({ pausedOnCreation: true });
    await world.backfill("2024-01-07", "2024-01-08");
    await world.settle();
    await world.clean();
    await world.pause(false);
    await world.settle();
    expect(await world.spans()).toEqual(["01-09T00:00/01-10T00:00"]);
  });

  test("a backfill can still be told to repeat the cleaned runs that failed", async () => {
    const world = await threeDays({}, (dag) =>
      dag.task("a", {}, (_, ctx) => ctx.ds === "2024-01-08" && fail()),
    );
    await world.clean();
    await world.backfill("2024-01-07", "2024-01-09", { reprocess: "failed" });
    expect(await world.spans()).toEqual(["01-08T00:00/01-09T00:00"]);
  });

  test("it spares runs that are newer, open, or have an alert pending, and the versions that they need", async () => {
    const world = await createWorld(database);
    await world.load(dagOf({ onSuccess() {} }));
    await world.trigger();
    await world.settle((attempt) => attempt.key.task_id === "");
    await world.load(dagOf({}));
    await world.trigger();
    await world.trigger();
    await world.step();
    await world.load(dagOf({}));
    expect((await world.clean()).dag_run).toBe(0);
    await world.settle();
    expect((await world.clean({ before: world.now() })).dag_run).toBe(0);
    const versions = () => world.store.db.selectFrom("dag_version").select("number").execute();
    expect(await versions()).toHaveLength(3);

    expect((await world.clean()).dag_run).toBe(3);
    expect(await versions()).toEqual([{ number: 3 }]);
  });

  test("a report that comes after its run and version were cleaned away changes nothing", async () => {
    const world = await createWorld(database);
    await world.load(dagOf({}));
    await world.trigger();
    await world.step();
    const late = await world.perform(world.running[0]);
    await world.crash();
    await world.load(dagOf({}));
    await world.clean();
    // A failed write empties the cache of versions.
    await expect(world.store.write(fail)).rejects.toThrow();
    await world.step([late]);
    expect(await world.runs()).toEqual([]);
  });

  test("it can delete the logs alone", async () => {
    const world = await threeDays();
    await world.clean({ onlyLogs: true });
    const [run] = await world.runs();
    expect([await world.log(run, "a"), await world.tries(run, "a")]).toEqual(["", ["success"]]);
  });
});
