import { createHash, randomBytes } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { admin, MIB, newBucket, noStore, open, relay, tempFolder } from "../test/store.ts";
import { EtagHash } from "./etag.ts";

test("an ETag does not depend on how the bytes arrive", () => {
  const md5 = (bytes) => createHash("md5").update(bytes).digest();
  const chunks = fc.array(fc.uint8Array({ minLength: 1, maxLength: 30 }), { minLength: 1 });
  const property = fc.property(chunks, fc.integer({ min: 1, max: 20 }), (chunks, size) => {
    const hash = new EtagHash(size);
    for (const chunk of chunks) hash.update(chunk);
    const whole = Buffer.concat(chunks);
    const sums = Array.from({ length: Math.ceil(whole.length / size) }, (_, n) =>
      md5(whole.subarray(n * size, (n + 1) * size)),
    );
    expect(hash.digest()).toBe(`${md5(Buffer.concat(sums)).toString("hex")}-${sums.length}`);
  });
  fc.assert(property, { seed: 1 });
});

describe.skipIf(noStore)("downloads", () => {
  const objects = { empty: Buffer.alloc(0), whole: randomBytes(MIB), parts: randomBytes(11 * MIB) };
  let bucket;
  beforeAll(async () => {
    bucket = await newBucket();
    await admin.putObject({ Bucket: bucket, Key: "empty", Body: objects.empty });
    await admin.putObject({ Bucket: bucket, Key: "whole", Body: objects.whole });
    await putInParts("parts", objects.parts, [5, 5, 1]);
  });

  async function putInParts(Key, bytes, mebibytes) {
    const { UploadId } = await admin.createMultipartUpload({ Bucket: bucket, Key });
    const upload = { Bucket: bucket, Key, UploadId };
    const Parts = [];
    for (const size of mebibytes) {
      const part = { PartNumber: Parts.length + 1, Body: bytes.subarray(0, size * MIB) };
      const { ETag } = await admin.uploadPart({ ...upload, ...part });
      Parts.push({ PartNumber: part.PartNumber, ETag });
      bytes = bytes.subarray(size * MIB);
    }
    await admin.completeMultipartUpload({ ...upload, MultipartUpload: { Parts } });
  }

  /** A relay through which `send` passes on the body of each GET, counted from 1. */
  function sending(send) {
    let count = 0;
    return relay(async ({ method }, response, ask) => {
      if (method !== "GET") return;
      const { status, headers, body } = await ask();
      await send(body, response.writeHead(status, headers), ++count);
      return response;
    });
  }
  const cut = (body, response) =>
    response.write(body.subarray(0, body.length / 2), () => response.socket.end());

  async function expectOldFileKept(store, key, code) {
    const folder = await tempFolder();
    const path = join(folder, "file");
    await writeFile(path, "old");
    await expect(store.download({ bucket, key, path })).rejects.toMatchObject({ code });
    expect(await readFile(path, "utf8")).toBe("old");
    expect(await readdir(folder)).toEqual(["file"]);
  }

  test.each(Object.keys(objects))("the object %s arrives in a new folder", async (key) => {
    const path = join(await tempFolder(), "new", "file");
    expect(await (await open()).download({ bucket, key, path })).toBe(path);
    expect((await readFile(path)).equals(objects[key])).toBe(true);
  });

  test("parts of unlike sizes are not taken for damage", async () => {
    const bytes = randomBytes(12 * MIB);
    await putInParts("unlike", bytes, [5, 6, 1]);
    expect((await buffer((await open()).read({ bucket, key: "unlike" }))).equals(bytes)).toBe(true);
  });

  test("a missing key keeps the old file", async () => {
    await expectOldFileKept(await open(), "missing", "s3/no-such-key");
  });

  test.each(["whole", "parts"])("one wrong bit in %s is caught", async (key) => {
    const { endpoint_url } = await sending((body, response) => {
      body[1000] ^= 1;
      response.end(body);
    });
    await expectOldFileKept(await open({ endpoint_url }), key, "s3/corrupt-download");
    const trusting = await open({ endpoint_url, verify_etag: "False" });
    expect((await buffer(trusting.read({ bucket, key }))).length).toBe(objects[key].length);
  });

  test.each([
    ["is cut", cut, "60s"],
    ["stalls", (body, response) => response.write(body.subarray(0, 1000)), "500ms"],
  ])("a transfer that %s goes on from there", async (_, spoil, timeout) => {
    const { endpoint_url, requests } = await sending((body, response, count) =>
      count < 3 ? spoil(body, response) : response.end(body),
    );
    const store = await open({ endpoint_url, timeout });
    expect((await buffer(store.read({ bucket, key: "whole" }))).equals(objects.whole)).toBe(true);
    expect(requests.at(-1).headers.range).toMatch(/^bytes=[1-9]\d*-$/);
  });

  test("a transfer that gets nowhere is given up", async () => {
    const { endpoint_url, requests } = await sending((_, response) => {
      response.flushHeaders();
      response.socket.end();
    });
    await expectOldFileKept(await open({ endpoint_url, retries: 2 }), "whole", "s3/network");
    expect(requests).toHaveLength(3);
  });

  test("two versions of an object are never joined", async () => {
    const replace = () => admin.putObject({ Bucket: bucket, Key: "live", Body: randomBytes(MIB) });
    await replace();
    const { endpoint_url } = await sending(async (body, response, count) => {
      await replace();
      return count === 1 ? cut(body, response) : response.end(body);
    });
    await expectOldFileKept(await open({ endpoint_url }), "live", "s3/source-changed");
  });

  test("cancelling keeps the old file", async () => {
    const task = new AbortController();
    const { endpoint_url } = await sending((body, response) =>
      response.write(body.subarray(0, 1000), () => task.abort()),
    );
    const store = await open({ endpoint_url }, { signal: task.signal });
    await expectOldFileKept(store, "whole", "s3/cancelled");
  });

  test("a reader that stops early frees its socket, and closing frees the rest", async () => {
    const { endpoint_url, sockets } = await sending((body, response) =>
      response.write(body.subarray(0, 1000)),
    );
    const store = await open({ endpoint_url, timeout: "1h" });
    for (let n = 0; n < 3; n++) for await (const _ of store.read({ bucket, key: "whole" })) break;
    await expect.poll(() => sockets.size).toBe(0);
    await store.head({ bucket, key: "whole" });
    expect(sockets.size).toBe(1);
    await store.close();
    await expect.poll(() => sockets.size).toBe(0);
  });
});
