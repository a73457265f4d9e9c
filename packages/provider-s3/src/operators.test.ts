import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { defineDag, jinja } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { fromRows, readParquet } from "@millrace/transforms";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  admin,
  allowAnonymous,
  keysIn,
  newBucket,
  noStore,
  open,
  refuse,
  relay,
  settings,
  tempFolder,
} from "../test/store.ts";
import {
  copyObject,
  deleteObjects,
  downloadFile,
  partitionedKey,
  uploadFile,
  waitForKey,
} from "./index.ts";

async function run(dag, changes = {}, options = {}) {
  const connections = { aws: { connType: "aws", ...settings, ...changes } };
  return runDag(dag, { connections, filesDir: await tempFolder(), ...options });
}

function runTask(operator, options, changes?) {
  const dag = defineDag({ id: "one" }, (dag) =>
    dag.add("task", operator, { connId: "aws", ...options }),
  );
  return run(dag, changes);
}

describe.skipIf(noStore)("hourly Parquet", () => {
  const columns = { area: "text", people: "int", share: "float?" };
  const rows = [
    { area: "광화문·덕수궁", people: 38_000, share: 48.5 },
    { area: "여의도", people: 2500, share: null },
  ];
  const params = z.object({ name: z.string().default("0000") });

  test.each([
    [
      "partitionedKey",
      (dag) =>
        dag.task("key", {}, (_, ctx) =>
          partitionedKey(ctx, {
            prefix: "seoul-city-data",
            name: (start) => `${ctx.params.name}_${start}.parquet`,
          }),
        ),
    ],
    [
      "a template",
      () =>
        jinja`seoul-city-data/{{ data_interval_start.strftime("year=%Y/month=%-m/day=%-d") }}/{{ params.name }}_{{ data_interval_start }}.parquet`,
    ],
  ])("with keys from %s, each interval has one object, also after a rerun", async (_, keyOf) => {
    const bucket = await newBucket();
    const dag = defineDag({ id: "seoul_city_data", schedule: "@hourly", params }, (dag) => {
      const file = dag.task("transform", {}, (_, ctx) =>
        fromRows(rows, columns).writeParquet(ctx.file("population.parquet")),
      );
      return dag.add("upload", uploadFile, { connId: "aws", bucket, key: keyOf(dag), file });
    });
    for (const hour of ["2023-08-10T00", "2023-12-31T23", "2023-08-10T00"]) {
      const { outputs } = await run(dag, {}, { dataIntervalStart: `${hour}:00:00Z` });
      expect(outputs.size).toBeGreaterThan(0);
    }
    const keys = await keysIn(bucket);
    expect(keys).toEqual([
      "seoul-city-data/year=2023/month=12/day=31/0000_2023-12-31 23:00:00+00:00.parquet",
      "seoul-city-data/year=2023/month=8/day=10/0000_2023-08-10 00:00:00+00:00.parquet",
    ]);
    for (const key of keys) {
      const { outputs: path } = await runTask(downloadFile, { bucket, key });
      expect(await readParquet({ path, columns }).rows()).toEqual(rows);
    }
  });
});

describe.skipIf(noStore)("operators", () => {
  test("copy, download and delete", async () => {
    const bucket = await newBucket();
    const [from, to] = [
      { bucket, key: "in/a" },
      { bucket, key: "out/.[b]*.csv" },
    ];
    await (await open()).write({ ...from, body: "a,b" });
    expect((await runTask(copyObject, { from, to })).outputs).toMatchObject({ ...to, size: 3 });
    expect((await runTask(downloadFile, to)).outputs).toMatch(/\/_b__\.csv$/);
    const path = join(await tempFolder(), "chosen");
    expect(await readFile((await runTask(downloadFile, { ...to, path })).outputs, "utf8")).toBe(
      "a,b",
    );

    const both = await runTask(deleteObjects, { bucket, keys: [from.key], prefix: "out/" });
    expect(both.task("task").error.code).toBe("s3/invalid-option");
    expect((await runTask(deleteObjects, { bucket, prefix: "out/" })).outputs).toBe(1);
    expect(await keysIn(bucket)).toEqual([from.key]);
    expect((await runTask(deleteObjects, { bucket, keys: [from.key] })).outputs).toBe(1);
    expect(await keysIn(bucket)).toEqual([]);
  });

  test("waitForKey waits through absence and outages, then gives the object", async () => {
    const bucket = await newBucket();
    let pokes = 0;
    const { endpoint_url } = await relay(async ({ path }, response) => {
      if (!path.includes("ready")) return;
      if (++pokes === 2) return refuse(response, 503, "SlowDown");
      if (pokes === 3) return response.destroy();
      if (pokes === 4) await admin.putObject({ Bucket: bucket, Key: "ready", Body: "yes" });
    });
    const done = await runTask(waitForKey, { bucket, key: "ready" }, { endpoint_url, retries: 0 });
    expect(done.outputs).toMatchObject({ size: 3, lastModified: expect.any(Date) });
    expect(pokes).toBe(4);
  });

  test("waitForKey reports a 403 and a missing bucket, and gives up in the end", async () => {
    const bucket = await newBucket();
    const codeOf = async (options, changes?) =>
      (await runTask(waitForKey, { key: "a", giveUpAfter: "2m", ...options }, changes)).task("task")
        .error.code;
    expect(await codeOf({ bucket })).toBe("sensor/gave-up");
    expect(await codeOf({ bucket: "no-such-bucket" })).toBe("s3/no-such-bucket");
    expect(await codeOf({ bucket }, await allowAnonymous(bucket, "s3:GetObject", "public/*"))).toBe(
      "s3/access-denied",
    );
  });
});
