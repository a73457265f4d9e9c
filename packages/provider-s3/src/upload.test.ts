import { randomBytes } from "node:crypto";
import { appendFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { beforeAll, describe, expect, test, vi } from "vitest";
import {
  admin,
  keysIn,
  MIB,
  newBucket,
  noStore,
  open,
  refuse,
  relay,
  stored,
  tempFolder,
  unfinishedUploads,
} from "../test/store.ts";
import { partSizeFor } from "./parts.ts";

const large = randomBytes(11 * MIB);
const isPart = ({ path }) => path.includes("partNumber=");

test("the part size grows so that a known size fits 10,000 parts", () => {
  expect(partSizeFor(5 * MIB, 50_000 * MIB)).toBe(5 * MIB);
  expect(partSizeFor(5 * MIB, 50_000 * MIB + 1)).toBe(5 * MIB + 1);
});

describe.skipIf(noStore)("uploads", () => {
  let bucket;
  beforeAll(async () => {
    bucket = await newBucket();
  });

  test.each([0, 1, 5 * MIB, 5 * MIB + 1, 10 * MIB])("a file of %i bytes", async (size) => {
    const file = join(await tempFolder(), "file");
    await writeFile(file, large.subarray(0, size));
    const key = `size/${size}`;
    const object = await (await open()).upload({ bucket, key, file });
    expect(object).toEqual({ bucket, key, size, uri: `s3://${bucket}/${key}` });
    expect((await stored(bucket, key)).equals(large.subarray(0, size))).toBe(true);
  });

  test("a stream goes in parts of the chosen size, without the newer checksums", async () => {
    const { endpoint_url, requests } = await relay();
    async function* reusingItsBuffer() {
      const chunk = Buffer.alloc(MIB);
      for (let at = 0; at < large.length; at += MIB) yield chunk.fill(large.subarray(at, at + MIB));
    }
    const store = await open({ endpoint_url });
    await store.write({ bucket, key: "stream", body: reusingItsBuffer(), partSize: 6 * MIB });
    const sizes = requests.filter(isPart).map(({ body }) => body.length / MIB);
    expect(sizes.sort((a, b) => a - b)).toEqual([5, 6]);
    const names = requests.flatMap(({ headers }) => Object.keys(headers));
    expect(names.filter((name) => name.includes("checksum"))).toEqual([]);
    expect((await stored(bucket, "stream")).equals(large)).toBe(true);
  });

  test("text is UTF-8, and the type and metadata are stored", async () => {
    const options = { contentType: "text/csv; charset=utf-8", metadata: { "run-id": "a b" } };
    const object = await (await open()).write({ bucket, key: "text", body: "서울", ...options });
    expect(object.size).toBe(6);
    expect(await admin.headObject({ Bucket: bucket, Key: "text" })).toMatchObject({
      ContentType: options.contentType,
      Metadata: options.metadata,
    });
  });

  test.each([
    ["small", 10],
    ["in parts", 6 * MIB],
  ])('of racing writers with ifExists "fail", exactly one wins: %s', async (key, size) => {
    const store = await open();
    const results = await Promise.allSettled(
      [0, 1, 2].map((n) =>
        store.write({ bucket, key, body: Buffer.alloc(size, n), ifExists: "fail" }),
      ),
    );
    const codes = results.map(({ reason }) => reason?.code);
    expect(codes.filter(Boolean)).toEqual(["s3/already-exists", "s3/already-exists"]);
    expect((await stored(bucket, key))[0]).toBe(codes.indexOf(undefined));
    expect(await unfinishedUploads(bucket, key)).toEqual([]);
  });

  test.each([
    ["small", "fail", "new", ({ method }) => method === "PUT"],
    ["in parts", "fail", large, ({ method, path }) => method === "POST" && /uploadId/.test(path)],
    [
      "in parts",
      "replace",
      large,
      ({ method, path }) => method === "POST" && /uploadId/.test(path),
    ],
  ])("a write whose last reply is lost succeeds: %s, %s", async (name, ifExists, body, isLast) => {
    let lost = 0;
    const { endpoint_url } = await relay(async (request, response, ask) => {
      if (!isLast(request) || lost++ > 0) return;
      await ask();
      return response.destroy();
    });
    const key = `lost/${name}/${ifExists}`;
    await (await open({ endpoint_url })).write({ bucket, key, body, ifExists });
    expect(lost).toBe(2);
    expect((await stored(bucket, key)).equals(Buffer.from(body))).toBe(true);
  });

  test("a part that is refused for a moment is sent again", async () => {
    let refused = 0;
    const { endpoint_url } = await relay((request, response) =>
      isPart(request) && refused++ < 2 ? refuse(response, 503, "SlowDown") : undefined,
    );
    await (await open({ endpoint_url })).write({ bucket, key: "slow", body: large });
    expect((await stored(bucket, "slow")).equals(large)).toBe(true);
  });

  describe("an upload that fails keeps the old object and leaves no parts", () => {
    async function expectFailure(code, attempt) {
      const at = { bucket, key: `failing/${randomBytes(4).toString("hex")}` };
      await admin.putObject({ Bucket: bucket, Key: at.key, Body: "old" });
      await expect(attempt(at)).rejects.toMatchObject({ code });
      expect(String(await stored(bucket, at.key))).toBe("old");
      expect(await unfinishedUploads(bucket, at.key)).toEqual([]);
    }
    const begun = ({ key }) => expect.poll(() => unfinishedUploads(bucket, key)).toHaveLength(1);

    test("when its source throws", () =>
      expectFailure("s3/source-failed", async (at) => {
        async function* body() {
          yield large;
          await begun(at);
          throw new Error("The query broke.");
        }
        await (await open()).write({ ...at, body: body() });
      }));

    test("when its stream is closed before its end", () =>
      expectFailure("s3/source-failed", async (at) => {
        const body = new PassThrough();
        body.write("half");
        const writing = (await open()).write({ ...at, body });
        body.destroy();
        await writing;
      }));

    test("when a part is refused while another is on its way", async () => {
      const events = [];
      await expectFailure("s3/access-denied", async (at) => {
        const { endpoint_url, requests } = await relay(async ({ method, path }, response, ask) => {
          if (method === "DELETE") events.push("aborted");
          if (path.includes("partNumber=2")) {
            await vi.waitUntil(() => requests.filter(isPart).length === 3, 60_000);
            events.push("refused");
            return refuse(response, 403, "AccessDenied");
          }
          if (!path.includes("partNumber=1")) return;
          await vi.waitUntil(() => events.includes("refused"), 60_000);
          const { status, headers } = await ask();
          events.push("stored");
          return response.writeHead(status, headers).end();
        });
        await (await open({ endpoint_url })).write({ ...at, body: large });
      });
      expect(events).toEqual(["refused", "stored", "aborted"]);
    });

    test.each(["cancelled", "closed"])("when it is %s while its source is stuck", (how) =>
      expectFailure("s3/cancelled", async (at) => {
        const task = new AbortController();
        const store = await open({}, { signal: task.signal });
        async function* body() {
          yield large;
          await begun(at);
          if (how === "closed") void store.close();
          else task.abort();
          await new Promise(() => {});
        }
        await store.write({ ...at, body: body() });
      }),
    );

    test("when its file grows meanwhile", () =>
      expectFailure("s3/file-changed", async (at) => {
        const file = join(await tempFolder(), "file");
        await writeFile(file, Buffer.alloc(40 * MIB));
        const { endpoint_url } = await relay(async ({ path }) => {
          if (path.includes("?uploads")) await appendFile(file, "more");
        });
        await (await open({ endpoint_url })).upload({ ...at, file });
      }));
  });

  test.each([
    [{ body: { a: 1 } }, "s3/invalid-body"],
    [{ body: undefined }, "s3/invalid-body"],
    [{ partSize: MIB }, "s3/invalid-option"],
    [{ ifExists: "skip" }, "s3/invalid-option"],
    [{ metadata: { city: "서울" } }, "s3/invalid-option"],
    [{ metadata: { "a b": "c" } }, "s3/invalid-option"],
    [{ contentType: "text/csv\nx-amz-acl: public-read" }, "s3/invalid-option"],
    [{ key: "" }, "s3/invalid-key"],
    [{ key: "s3://lake/a" }, "s3/invalid-key"],
    [{ key: "가".repeat(342) }, "s3/invalid-key"],
    [{ bucket: "s3://lake" }, "s3/invalid-bucket"],
    [{ bucket: "lake/folder" }, "s3/invalid-bucket"],
    [{ bucket: "no-such-bucket" }, "s3/no-such-bucket"],
  ])("bad option %# is refused as %j", async (change, code) => {
    const bucket = await newBucket();
    const writing = (await open()).write({ bucket, key: "a", body: "a", ...change });
    await expect(writing).rejects.toMatchObject({ code, retryable: false });
    expect(await keysIn(bucket)).toEqual([]);
  });

  test.each(["missing", "."])("the unreadable file %s is named", async (name) => {
    const file = join(await tempFolder(), name);
    await expect((await open()).upload({ bucket, key: "a", file })).rejects.toMatchObject({
      code: "s3/file-unreadable",
      message: expect.stringContaining(file),
    });
  });
});
