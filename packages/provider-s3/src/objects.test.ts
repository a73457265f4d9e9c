import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import {
  admin,
  allowAnonymous,
  keysIn,
  MIB,
  newBucket,
  noStore,
  open,
  relay,
  stored,
  tempFolder,
  unfinishedUploads,
} from "../test/store.ts";

async function bucketWith(keys) {
  const bucket = await newBucket();
  for (const Key of keys) await admin.putObject({ Bucket: bucket, Key, Body: Key });
  return bucket;
}

/** MinIO unpacks an archive with this header, which is far quicker than a request for each key. */
async function bucketWithMany(keys) {
  const [bucket, folder] = [await newBucket(), await tempFolder()];
  for (const key of keys) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), "");
  }
  const Body = execFileSync("tar", ["-czf", "-", ...keys], { cwd: folder });
  const Metadata = { "snowball-auto-extract": "true" };
  await admin.putObject({ Bucket: bucket, Key: "all.tgz", Body, Metadata });
  return bucket;
}

async function listed(store, options) {
  const keys = [];
  for await (const { key } of store.list(options)) keys.push(key);
  return keys;
}

const batchSizes = (requests) =>
  requests
    .filter(({ method }) => method === "POST")
    .map(({ body }) => String(body).split("<Key>").length - 1);

describe.skipIf(noStore)("objects", () => {
  test("2,500 keys are all listed and deleted, at most 1,000 to a request", async () => {
    const keys = Array.from({ length: 2500 }, (_, n) => `many/${String(n).padStart(4, "0")}`);
    const bucket = await bucketWithMany([...keys, "many-more/kept"]);
    const { endpoint_url, requests } = await relay();
    const store = await open({ endpoint_url });
    expect(await listed(store, { bucket, prefix: "many/" })).toEqual(keys);
    expect(requests).toHaveLength(3);
    expect(await store.deletePrefix({ bucket, prefix: "many/" })).toBe(2500);
    expect(await keysIn(bucket)).toEqual(["many-more/kept"]);
    expect(batchSizes(requests.splice(0))).toEqual([1000, 1000, 500]);

    expect(await store.deleteKeys({ bucket, keys: [...keys.slice(0, 1001), keys[0]] })).toBe(1001);
    expect(batchSizes(requests)).toEqual([1000, 1]);
  });

  test("closing deletes what was marked for it, also once the task is stopped", async () => {
    const bucket = await bucketWith(["a", "again", "kept"]);
    const stop = new AbortController();
    const log = vi.fn();
    const store = await open({}, { signal: stop.signal, log });
    store.deleteOnClose({ bucket: "no-such-bucket", key: "lost" });
    for (const key of ["a", "again", "never-written"]) store.deleteOnClose({ bucket, key });
    await store.delete({ bucket, key: "again" });
    await store.write({ bucket, key: "again", body: "new" });
    stop.abort();
    await store.close();
    expect(await keysIn(bucket)).toEqual(["again", "kept"]);
    expect(log.mock.calls).toEqual([["warn", expect.stringMatching(/"lost".*no such bucket/)]]);
  });

  test.each([
    "day=10/0000_2023-08-10 00:00:00+00:00.parquet",
    "a%20b%2Fc+d",
    "what?#&=;,@$",
    `<a b="c">'&amp;`,
    "서울/😀 é",
    " spaces ",
    "line\nbreak\rand\u0001",
    "*!()~[]{}^`|",
  ])("the key %j survives every verb", async (key) => {
    const [bucket, other] = [await newBucket(), await newBucket()];
    const store = await open();
    await store.write({ bucket, key, body: "abc" });
    expect(String(await stored(bucket, key))).toBe("abc");
    expect(await store.head({ bucket, key })).toMatchObject({ key, size: 3 });
    expect(await listed(store, { bucket, prefix: key })).toEqual([key]);
    await store.copy({ from: { bucket, key }, to: { bucket: other, key } });
    expect(String(await buffer(store.read({ bucket: other, key })))).toBe("abc");
    await store.delete({ bucket: other, key });
    await store.deleteKeys({ bucket, keys: [key] });
    expect([...(await keysIn(bucket)), ...(await keysIn(other))]).toEqual([]);
  });

  test.each(["a/x/../kept", "a/./kept", "a//kept", "./a/kept", "a/kept/."])(
    "the key %s never leads to another object",
    async (key) => {
      const bucket = await bucketWith(["a/kept"]);
      const store = await open();
      await Promise.allSettled([
        store.write({ bucket, key, body: "new" }),
        store.delete({ bucket, key }),
        store.deleteKeys({ bucket, keys: [key] }),
        store.deletePrefix({ bucket, prefix: key, matchPartialNames: true }),
      ]);
      expect(String(await stored(bucket, "a/kept"))).toBe("a/kept");
    },
  );

  test("a stored web page is an object like any other, also without Amazon's headers", async () => {
    const { endpoint_url } = await relay(async (_, response, ask) => {
      const { status, headers, body } = await ask();
      const plain = Object.entries(headers).filter(([name]) => !name.startsWith("x-amz"));
      return response.writeHead(status, Object.fromEntries(plain)).end(body);
    });
    const at = { bucket: await newBucket(), key: "index.html" };
    const store = await open({ endpoint_url });
    await store.write({ ...at, body: "<html>", contentType: "text/html" });
    expect(await store.head(at)).toMatchObject({ size: 6 });
    expect(String(await buffer(store.read(at)))).toBe("<html>");
  });

  test("only a missing key is absent: a missing bucket or permission is an error", async () => {
    const bucket = await bucketWith(["a"]);
    const store = await open();
    expect(await store.head({ bucket, key: "b" })).toBeUndefined();
    await expect(store.head({ bucket: "no-such-bucket", key: "b" })).rejects.toMatchObject({
      code: "s3/no-such-bucket",
    });
    const reader = await open(await allowAnonymous(bucket, "s3:GetObject", "a"));
    expect(await reader.head({ bucket, key: "a" })).toMatchObject({
      lastModified: expect.any(Date),
    });
    await expect(reader.head({ bucket, key: "b" })).rejects.toMatchObject({
      code: "s3/access-denied",
      retryable: false,
    });
  });

  test("a listing that cannot go on is an error, not a short list", async () => {
    const { endpoint_url } = await relay((_, response) =>
      response.end("<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"),
    );
    await expect(listed(await open({ endpoint_url }), { bucket: "any" })).rejects.toMatchObject({
      code: "s3/listing-stuck",
    });
  });

  test("a key that the store keeps is named, though the reply is a success", async () => {
    const bucket = await bucketWith(["free/a", "held/b"]);
    const store = await open(await allowAnonymous(bucket, "s3:DeleteObject", "free/*"));
    await expect(store.deleteKeys({ bucket, keys: ["free/a", "held/b"] })).rejects.toMatchObject({
      code: "s3/not-deleted",
      message: expect.stringContaining('"held/b" (AccessDenied)'),
    });
    expect(await keysIn(bucket)).toEqual(["held/b"]);
  });

  test("a prefix that would take more than a folder is refused", async () => {
    const bucket = await bucketWith(["day=1/a", "day=10/a", "other"]);
    const store = await open();
    for (const prefix of ["", "/", undefined]) {
      await expect(
        store.deletePrefix({ bucket, prefix, matchPartialNames: true }),
      ).rejects.toMatchObject({ code: "s3/empty-prefix" });
    }
    await expect(store.deletePrefix({ bucket, prefix: "day=1" })).rejects.toMatchObject({
      code: "s3/partial-prefix",
    });
    expect(await store.deletePrefix({ bucket, prefix: "day=1", matchPartialNames: true })).toBe(2);
    expect(await keysIn(bucket)).toEqual(["other"]);
  });
});

describe.skipIf(noStore)("copies", () => {
  async function source(body) {
    const bucket = await newBucket();
    const details = { ContentType: "text/csv", Metadata: { run: "1" } };
    await admin.putObject({ Bucket: bucket, Key: "from", Body: body, ...details });
    return { bucket, details, from: { bucket, key: "from" }, to: { bucket, key: "to" } };
  }

  test("a large object goes in parts, with its type and metadata", async () => {
    const body = randomBytes(11 * MIB);
    const { bucket, details, from, to } = await source(body);
    const copied = await (await open()).copy({ from, to, partSize: 5 * MIB });
    expect(copied).toMatchObject({ ...to, size: body.length });
    expect((await stored(bucket, "to")).equals(body)).toBe(true);
    expect(await admin.headObject({ Bucket: bucket, Key: "to" })).toMatchObject({
      ...details,
      ETag: expect.stringMatching(/-3"$/),
    });
  });

  test.each(["", "abc"])('ifExists "fail" copies %j once', async (body) => {
    const { bucket, from, to } = await source(Buffer.from(body));
    const store = await open();
    await store.copy({ from, to, ifExists: "fail" });
    await admin.putObject({ Bucket: bucket, Key: "from", Body: "newer" });
    await expect(store.copy({ from, to, ifExists: "fail" })).rejects.toMatchObject({
      code: "s3/already-exists",
    });
    expect(String(await stored(bucket, "to"))).toBe(body);
    expect(await unfinishedUploads(bucket, "to")).toEqual([]);
  });

  test("a source that is replaced midway stores nothing", async () => {
    const { bucket, from, to } = await source(randomBytes(6 * MIB));
    const { endpoint_url } = await relay(async ({ path }) => {
      if (!path.includes("partNumber=2")) return;
      await admin.putObject({ Bucket: bucket, Key: "from", Body: randomBytes(6 * MIB) });
    });
    const copying = (await open({ endpoint_url })).copy({ from, to, partSize: 5 * MIB });
    await expect(copying).rejects.toMatchObject({ code: "s3/source-changed" });
    expect(await keysIn(bucket)).toEqual(["from"]);
    expect(await unfinishedUploads(bucket, "to")).toEqual([]);
  });

  test("a copy that is cancelled stores nothing", async () => {
    const { bucket, from, to } = await source(randomBytes(6 * MIB));
    const task = new AbortController();
    const { endpoint_url } = await relay(({ path }) => {
      if (path.includes("partNumber=1")) task.abort();
    });
    const store = await open({ endpoint_url }, { signal: task.signal });
    await expect(store.copy({ from, to, partSize: 5 * MIB })).rejects.toMatchObject({
      code: "s3/cancelled",
    });
    expect(await keysIn(bucket)).toEqual(["from"]);
    expect(await unfinishedUploads(bucket, "to")).toEqual([]);
  });

  test("a copy onto itself changes nothing, and a missing source is named", async () => {
    const { from, to } = await source("abc");
    const store = await open();
    expect(await store.copy({ from, to: from })).toMatchObject({ size: 3 });
    await expect(store.copy({ from: to, to: from })).rejects.toMatchObject({
      code: "s3/no-such-key",
      message: expect.stringContaining(`${to.bucket}/to`),
    });
  });
});
