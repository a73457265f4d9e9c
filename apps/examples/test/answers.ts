// The services and the right answers that the TypeScript jobs and the Python ones share.
import { createHash, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { S3 } from "@aws-sdk/client-s3";
import { readParquet } from "@millrace/transforms";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { source } from "./project.ts";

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

/** Checks what the three local jobs wrote. `log` is that of the task that names the people. */
export function expectLocalAnswers(project, log) {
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
  expect(log).toMatch(new RegExp(people.map(({ name }) => name).join(".*"), "s"));
}

export const SEOUL_KEYS = [
  "seoul-city-data/year=2023/month=12/day=31/0000_2023-12-31 23:00:00+00:00.parquet",
  "seoul-city-data/year=2023/month=8/day=10/0000_2023-08-10 00:00:00+00:00.parquet",
];

export async function createBucket(url) {
  const { origin, username, password } = new URL(url);
  const store = new S3({
    endpoint: origin,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: { accessKeyId: username, secretAccessKey: password },
  });
  const Bucket = `examples-${randomUUID()}`;
  const keys = async () =>
    ((await store.listObjectsV2({ Bucket })).Contents ?? []).map(({ Key }) => Key);
  await store.createBucket({ Bucket });
  onTestFinished(async () => {
    for (const Key of await keys()) await store.deleteObject({ Bucket, Key });
    await store.deleteBucket({ Bucket });
  });

  async function expectSeoulObjects(project) {
    expect(await keys()).toEqual(SEOUL_KEYS);
    const areas = JSON.parse(readFileSync(source("samples/seoul-population.json"), "utf8"));
    const columns = {
      area_name: "text",
      congestion: "text",
      population_min: "int",
      population_max: "int",
      male_rate: "float?",
    };
    for (const Key of SEOUL_KEYS) {
      const { Body } = await store.getObject({ Bucket, Key });
      const path = project.path(`${randomUUID()}.parquet`);
      writeFileSync(path, await Body.transformToByteArray());
      expect(await readParquet({ path, columns }).rows()).toEqual(areas);
    }
  }
  const uri = `aws://${username}:${password}@/?endpoint_url=${origin}`;
  return { name: Bucket, uri, expectSeoulObjects };
}

async function connect(url) {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

export const COUNTRIES = [
  ["Kingdom of Avalon", "106000", "180"],
  ["Lilliput, Blefuscu and Mildendo", "450", "0.44"],
  ["People's Republic of Laputa", "2400000000", "9700000"],
  ["Republic of Côte d'Ambre", "26400000", "322000"],
  ["Thule Island", "0", "49"],
];

export async function createWarehouse(serverUrl) {
  const server = await connect(serverUrl);
  const name = `examples_${randomUUID().replaceAll("-", "")}`;
  await server.query(`create database ${name}`);
  onTestFinished(() => server.query(`drop database ${name} with (force)`));
  const url = new URL(`/${name}`, serverUrl).href;
  const db = await connect(url);
  await db.query("create schema analytics");
  const rows = async () =>
    (
      await db.query({
        text: "select * from analytics.country_info order by 1",
        rowMode: "array",
      })
    ).rows;

  return { url, db, rows };
}
