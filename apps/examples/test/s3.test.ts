import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { S3 } from "@aws-sdk/client-s3";
import { readParquet } from "@millrace/transforms";
import { expect, onTestFinished, test } from "vitest";
import { copyExamples, serveSample, source } from "./project.ts";

const url = process.env.MILLRACE_TEST_S3_URL;

test.skipIf(!url)("each interval has one object in S3, however often it runs", async () => {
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

  const project = copyExamples("seoul-city-data.ts");
  const uri = `aws://${username}:${password}@/?endpoint_url=${origin}`;
  await project.ok("connections", "add", "aws_default", "--conn-uri", uri);
  await project.ok("variables", "set", "seoul_bucket", Bucket);
  await project.ok("variables", "set", "seoul_url", await serveSample("seoul-population.json"));

  for (const date of ["2023-08-10T00:00", "2023-12-31T23:00", "2023-08-10T00:00"])
    await project.ok("dags", "test", "seoul_city_data", date);

  const expected = [
    "seoul-city-data/year=2023/month=12/day=31/0000_2023-12-31 23:00:00+00:00.parquet",
    "seoul-city-data/year=2023/month=8/day=10/0000_2023-08-10 00:00:00+00:00.parquet",
  ];
  expect(await keys()).toEqual(expected);
  expect(await project.log("seoul_city_data", "load_current_seoul_data_to_s3")).toContain(
    expected[1],
  );

  const areas = JSON.parse(readFileSync(source("samples/seoul-population.json"), "utf8"));
  const columns = {
    area_name: "text",
    congestion: "text",
    population_min: "int",
    population_max: "int",
    male_rate: "float?",
  };
  for (const Key of expected) {
    const { Body } = await store.getObject({ Bucket, Key });
    const path = project.path(`${randomUUID()}.parquet`);
    writeFileSync(path, await Body.transformToByteArray());
    expect(await readParquet({ path, columns }).rows()).toEqual(areas);
  }
});
