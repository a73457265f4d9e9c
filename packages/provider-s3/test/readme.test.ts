import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newBucket, noStore, settings, stored, tempFolder } from "./store.ts";

const cwd = new URL("..", import.meta.url);
const readme = await readFile(new URL("README.md", cwd), "utf8");
const [script, dag] = [...readme.matchAll(/^```ts\n(.*?)^```/gms)].map((match) => match[1]);

/** Resolves only when the process ends by itself, so a leftover socket or timer fails the test. */
function run(code, variables = {}) {
  const env = { AWS_EC2_METADATA_DISABLED: "true", ...variables };
  return promisify(execFile)(process.execPath, ["--input-type=module", "--eval", code], {
    cwd,
    env,
  });
}

test.skipIf(noStore)("the script writes a file, and the DAG archives it", async () => {
  const bucket = await newBucket();
  const { endpoint_url, login, password } = settings;
  const env = { S3_URL: endpoint_url, S3_KEY_ID: login, S3_SECRET: password, S3_BUCKET: bucket };
  expect(await run(script, env)).toEqual({ stdout: "inbox/sales.csv: 20 bytes\n", stderr: "" });

  const options = {
    connections: { aws: settings },
    dataIntervalStart: "2023-08-10",
    filesDir: await tempFolder(),
  };
  const driver = `
    import { runDag } from "@millrace/core/testing";
    console.log((await runDag(archive, ${JSON.stringify(options)})).state);`;
  expect((await run(dag + driver, env)).stdout).toBe("success\n");
  const archived = await stored(bucket, "sales/year=2023/month=8/day=10/all.csv");
  expect(String(archived)).toBe("city,total\nSeoul,12\n");
});

test("importing the package does not load the AWS SDK", async () => {
  const code = `
    import "@millrace/provider-s3";
    import { createRequire } from "node:module";
    const files = () => Object.keys(createRequire(import.meta.url).cache);
    const loaded = () => files().some((file) => /@aws-sdk|@smithy/.test(file));
    const before = loaded();
    await import("@aws-sdk/client-s3");
    console.log(before, loaded());`;
  expect((await run(code)).stdout).toBe("false true\n");
});
