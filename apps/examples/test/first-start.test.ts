import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { copyExamples, makeData } from "./project.ts";

const STOCK_PRICES = `timestamps,open,close,volume
1704205800,41.25,42.5,3120450000
1704292200,42.5,41.875,1875300
1704378600,0.0,0.0,0
1704465000,41.75,0.0,990100
1704724200,0.0,43.125,1204000
1704810600,0.0,0.0,560000
1704897000,43.0,44.0,0
1704983400,0.0,0.0,0
1705069800,0.10625,0.09375,2250000
1705415400,,44.25,730500
946909800,1.5,1.625,48000
`;

test("a scheduler runs the three local jobs at its first start, with the right answers", async () => {
  const project = copyExamples();
  makeData(project);
  const scheduler = await project.scheduler();

  const runIds = {};
  for (const [dagId, taskIds] of Object.entries({
    Cleaning_Data: ["starting", "cleaning_df", "Filtering_df", "copy_df"],
    MyCSVDAG: ["starting", "convertCSVtoJson"],
    stock_prices: ["flatten"],
  })) {
    const succeeded = () => project.json("dags", "list-runs", dagId, "--state", "success");
    await expect.poll(succeeded, { message: dagId }).not.toEqual([]);
    runIds[dagId] = (await succeeded())[0].run_id;
    expect(runIds[dagId]).toMatch(/^scheduled__/);
    expect(await project.states(dagId, runIds[dagId])).toEqual(
      Object.fromEntries(taskIds.map((id) => [id, "success"])),
    );
  }
  scheduler.child.kill("SIGTERM");
  await scheduler.done;

  const sha256 = (name) =>
    createHash("sha256")
      .update(project.read(`data/${name}`))
      .digest("hex");
  const filtered = "2903dcadab8c60cee638451c6c30f7ce3ff75a986f9cb054b236f04bc2f9ce3d";
  expect(sha256("cleanscooter.csv")).toBe(
    "c08548d59cbf7708baade4144819e6b8296fa4793e8d2dde13eb1b2e6b18072d",
  );
  expect(sha256("may23-june3.csv")).toBe(filtered);
  expect(sha256("outbox/may23-june3.csv")).toBe(filtered);

  expect(project.read("data/stock-prices.csv")).toBe(STOCK_PRICES);

  const rows = project
    .notes("data/data.csv")
    .slice(1)
    .map((line) => line.split(","));
  const people = rows.map(([name, age, street, city, state, zip, lng, lat]) => ({
    name,
    age: Number(age),
    street,
    city,
    state,
    zip,
    lng: Number(lng),
    lat: Number(lat),
  }));
  expect(people[0].zip).toBe("04330");
  expect(project.read("data/fromAirflow.json")).toBe(JSON.stringify(people));
  const log = await project.log("MyCSVDAG", "convertCSVtoJson", runIds.MyCSVDAG);
  expect(log).toMatch(new RegExp(people.map(({ name }) => name).join(".*"), "s"));

  const dags = await project.json("dags", "list");
  const paused = dags.filter((dag) => dag.is_paused).map((dag) => dag.dag_id);
  expect(paused).toEqual(["CountryInfo", "seoul_city_data", "shop_orders"]);
});

test("making the data keeps a file that is already there", () => {
  const project = copyExamples();
  project.write("data/scooter.csv", "mine");
  makeData(project);
  expect(project.read("data/scooter.csv")).toBe("mine");
  expect(project.has("data/data.csv")).toBe(true);
});
