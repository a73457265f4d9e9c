import { anyOf, asset, jinja } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { describe, expect, test } from "vitest";
import { postAssetUpdate } from "../src/actions/assets.ts";
import { triggerRun } from "../src/actions/runs.ts";
import { requireRunToChange } from "../src/runs/lookup.ts";
import { databases } from "./stores.ts";
import { createWorld, dagOf, spanOf, tester } from "./world.ts";

const [TOKYO, DENVER] = ["Asia/Tokyo", "America/Denver"];
const of = (id) => asset(`test://${id}`);
const typed = (text) => text && { text, field: "The date" };

describe.each(databases)("on $name", (database) => {
  /** Each DAG updates the asset of its own name, and notes how it reckons its runs. */
  async function linked(configs) {
    const world = await createWorld(database);
    const seen = {};
    const dags = Object.entries({
      east: { schedule: "@daily", timezone: TOKYO, pausedOnCreation: true },
      west: { schedule: "@daily", timezone: DENVER, pausedOnCreation: true },
      ...configs,
    }).map(([id, config]) =>
      dagOf({ id, ...config }, (dag) =>
        dag.task(
          "note",
          { ds: jinja`{{ ds }}` },
          ({ ds }, ctx) => {
            expect([ds, ctx.format(ctx.dataIntervalStart, "%Y-%m-%d")]).toEqual([ctx.ds, ctx.ds]);
            (seen[id] ??= []).push(`${ctx.ds} ${ctx.timezone}`);
          },
          { outlets: [of(id)] },
        ),
      ),
    );
    await world.load(...dags);
    const trigger = async (dagId, date) => {
      await triggerRun(world.runner, tester, { dagId, date: typed(date) });
      await world.settle();
    };
    const post = async (id, date) => {
      await postAssetUpdate(world.runner, tester, { uri: of(id).uri, date: typed(date) });
      await world.settle();
    };
    const find = async (runOrDate) =>
      spanOf(await requireRunToChange(world.store, { dagId: "d", runOrDate }));
    return { seen, dags, trigger, post, find };
  }

  test("the zone goes down a chain, also from a post, and a named zone stays", async () => {
    const { seen, trigger, post, find } = await linked({
      middle: { schedule: [of("east")] },
      d: { schedule: [of("middle")] },
      merged: { schedule: [of("east")], whenBusy: "merge" },
      since: { schedule: [of("east")], behaviours: { assetRuns: "sinceLastRun" } },
      named: { schedule: [of("east")], timezone: "UTC" },
    });
    await trigger("east", "2024-01-05");
    await post("east", "2024-01-06");
    await post("middle", "2024-01-08");
    const both = [`2024-01-05 ${TOKYO}`, `2024-01-06 ${TOKYO}`];
    expect(seen).toMatchObject({
      middle: both,
      merged: both,
      since: both,
      d: [...both, `2024-01-08 ${TOKYO}`],
      named: ["2024-01-04 UTC", "2024-01-05 UTC"],
    });
    expect(await find("2024-01-05")).toBe("01-04T15:00/01-05T15:00");
    await expect(find("2024-01-04")).rejects.toThrow(TOKYO);
  });

  test("among runs of several zones, a bare date finds the one with that ds", async () => {
    const { seen, trigger, find } = await linked({
      d: { schedule: anyOf(of("east"), of("west")) },
    });
    await trigger("west", "2024-01-05");
    await trigger("east", "2024-01-06");
    expect(seen.d).toEqual([`2024-01-05 ${DENVER}`, `2024-01-06 ${TOKYO}`]);
    expect(await find("2024-01-05")).toBe("01-05T07:00/01-06T07:00");
    expect(await find("2024-01-06")).toBe("01-05T15:00/01-06T15:00");
  });

  test("a manual run and runDag have the ds that was asked for", async () => {
    const { seen, dags, trigger } = await linked({ d: { schedule: [of("west")] } });
    await trigger("d", "2024-01-02");
    await trigger("west", "2024-01-05");
    await trigger("d", "2024-01-05");
    await trigger("d", "2024-01-06");
    await runDag(dags.at(-1), { assetUpdates: [{ asset: of("west"), date: "2024-01-07" }] });
    expect(seen.d).toEqual([
      ...[2, 5, 5, 6].map((day) => `2024-01-0${day} ${DENVER}`),
      "2024-01-07 UTC",
    ]);
  });

  test("an update with no interval has its zone too", async () => {
    const { seen, trigger } = await linked({
      byHand: { timezone: TOKYO },
      d: { schedule: anyOf(of("west"), of("byHand")) },
    });
    await trigger("byHand", "2024-01-05");
    expect(seen.d).toEqual([`2024-01-05 ${TOKYO}`]);
  });

  test("startDate and endDate go by the run's zone, unless they have an offset", async () => {
    const { seen, trigger } = await linked({
      d: { schedule: [of("east")], startDate: "2024-01-05", endDate: "2024-01-05" },
      exact: { schedule: [of("east")], startDate: "2024-01-05T00:00Z" },
    });
    for (const day of [4, 5, 6]) await trigger("east", `2024-01-0${day}`);
    expect(seen).toMatchObject({ d: [`2024-01-05 ${TOKYO}`], exact: [`2024-01-06 ${TOKYO}`] });
  });
});
