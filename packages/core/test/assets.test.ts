import { expect, test } from "vitest";
import { allOf, anyOf, asset, defineDag } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => asset(`test://${name}`));
const reading = (config) =>
  defineDag({ id: "d", ...config }, (dag) =>
    dag.task("t", {}, async (_, ctx) => [
      ctx.ds,
      (ctx.dataIntervalEnd - ctx.dataIntervalStart) / 3_600_000,
      ...(await ctx.assetUpdates()).map(({ uri }) => uri),
    ]),
  );

test("runDag makes the run that the updates would start, or says what is missing", async () => {
  const dag = reading({ schedule: [a, anyOf(b, c)], timezone: "Europe/Berlin" });
  const morning = { asset: a, start: "2024-03-31", end: "2024-03-31T12:00" };
  const day = { asset: c, date: "2024-03-31" };
  await expect(runDag(dag, { assetUpdates: [morning, day] })).rejects.toThrow(
    "test://a to hold 2024-03-31T10:00:00Z to 2024-03-31T22:00:00Z",
  );
  const evening = { asset: a, start: "2024-03-31T12:00", end: "2024-04-01" };
  const { outputs } = await runDag(dag, { assetUpdates: [morning, day, evening] });
  expect(outputs).toEqual(["2024-03-31", 23, a.uri, c.uri, a.uri]);
  await expect(runDag(reading({ schedule: [a] }), { assetUpdates: [day] })).rejects.toThrow(
    "not scheduled on test://c",
  );
});

test.each([
  ["0 5 * * *", "2024-05-20", "2024-05-20"],
  ["0 5 * * *", "2024-05-20T00:00", "2024-05-19"],
  ["0 5 * * Sat", "2024-05-20", "2024-05-18"],
  [{ every: "36h" }, "1970-01-02", "1970-01-02"],
])("on %j, runDag's date %s has the ds %s", async (schedule, dataIntervalStart, ds) => {
  const timezone = typeof schedule === "string" ? "America/Chicago" : "UTC";
  expect((await runDag(reading({ schedule, timezone }), { dataIntervalStart })).outputs[0]).toBe(
    ds,
  );
});

const pairs = Array.from({ length: 7 }, (_, n) => anyOf(asset(`a://${n}`), asset(`b://${n}`)));

test.each([
  [{ schedule: anyOf() }, "an empty list"],
  [{ schedule: [a, allOf()] }, "an empty list"],
  [{ schedule: anyOf([a, b]) }, "not an asset"],
  [{ schedule: pairs }, "more than 100 combinations"],
  [{ schedule: "@daily", whenBusy: "merge" }, "not scheduled on assets"],
  [{ schedule: [a], whenBusy: "skip" }, "would lose updates"],
  [
    { schedule: "@daily", whenBusy: "skip", catchup: true, startDate: "2024-01-01" },
    "runs every one",
  ],
])("a schedule is refused at load (%#)", (config, message) => {
  expect(() => reading(config)).toThrow(message);
});
