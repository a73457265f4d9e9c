import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { Socket } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";
import { defineHook, withHook } from "@millrace/core";
import { hookSpecOf } from "@millrace/core/engine";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import {
  MIB,
  newBucket,
  noStore,
  open,
  refuse,
  relay,
  settings,
  tempFolder,
} from "../test/store.ts";
import { s3Connection, settingsOf } from "./connection.ts";
import { s3 } from "./index.ts";

const keys = { login: "id", password: "secret" };
const parse = (given) =>
  withHook(
    defineHook({ name: "s3", connection: s3Connection, open: settingsOf }),
    given,
    (read) => read,
  );

test("Amazon is the default, and an endpoint puts the bucket in the path", async () => {
  expect(await parse(keys)).toMatchObject({
    endpoint: undefined,
    forcePathStyle: false,
    timeoutMs: 60_000,
  });
  const custom = { ...keys, endpoint_url: "http://store:9000" };
  expect((await parse(custom)).forcePathStyle).toBe(true);
  expect((await parse({ ...custom, force_path_style: "False" })).forcePathStyle).toBe(false);
});

test.each([
  { aws_access_key_id: "id", aws_secret_access_key: "secret", endpoint_url: "http://store:9000" },
  { ...keys, service_config: { s3: { endpoint_url: "http://store:9000" } } },
  { ...keys, host: "http://store", port: 9000 },
  { ...keys, host: "http://store:9000/", port: 9000 },
  { ...keys, host: "http://store/", port: 9000 },
  { login: " id ", password: "secret\n", endpoint_url: " http://store:9000 ", profile_name: "" },
  { ...keys, host: null, endpoint_url: "http://store:9000", profile_name: " ", anonymous: false },
])("%j names the same keys and store", async (given) => {
  expect(await parse(given)).toMatchObject({
    identity: { kind: "keys", accessKeyId: "id", secretAccessKey: "secret" },
    endpoint: "http://store:9000/",
  });
});

test.each([
  [{}, "s3/credentials-unclear"],
  [{ use_ambient_credentials: "False" }, "s3/credentials-unclear"],
  [{ login: "id" }, "s3/credentials-unclear"],
  [{ login: "id", password: " " }, "s3/credentials-unclear"],
  [{ ...keys, profile_name: "lake" }, "s3/credentials-unclear"],
  [{ ...keys, role_arn: "arn:aws:iam::1:role/a" }, "s3/role-unsupported"],
  [{ ...keys, host: "store" }, "s3/invalid-endpoint"],
  [{ ...keys, endpoint_url: "store:9000" }, "s3/invalid-endpoint"],
  [{ ...keys, endpoint_url: "http://id:secret@store" }, "s3/invalid-endpoint"],
  [{ ...keys, endpoint: "http://store:9000" }, "s3/unknown-setting"],
  [{ ...keys, endpointUrl: "http://store:9000" }, "s3/unknown-setting"],
  [{ ...keys, region: "eu-west-1" }, "s3/unknown-setting"],
  [{ ...keys, timeout: 0 }, "duration/invalid"],
  [{ ...keys, region_name: "EU (Ireland)" }, "s3/invalid-region"],
])("%j is refused as %s", async (given, code) => {
  await expect(parse(given)).rejects.toMatchObject({ code });
});

test("the form has a title for each field, and hides the secrets", () => {
  const fields = z.toJSONSchema(s3Connection, { io: "input" }).properties;
  const names = Object.keys(fields);
  expect(names.filter((name) => !fields[name].title)).toEqual([]);
  expect(names.filter((name) => fields[name].writeOnly)).toEqual(["password", "aws_session_token"]);
  expect(fields.use_ambient_credentials.type).toBe("boolean");
  expect(hookSpecOf(s3).aliases).toEqual(["aws"]);
});

/** Lets the client's timer of five seconds run out now that the request has arrived, and no sooner. */
function staySilent(_, response) {
  const { calls, contexts } = vi.mocked(Socket.prototype).setTimeout.mock;
  const last = contexts.findLastIndex(({ localPort }) => localPort === response.socket.remotePort);
  if (calls[last]?.[0] === 5000) contexts[last].emit("timeout");
  return response;
}

describe.skipIf(noStore)("signing in", () => {
  const check = async (changes, options?) => hookSpecOf(s3).test(await open(changes, options));
  const noKeys = { login: "", password: "" };
  let config;
  beforeEach(async () => {
    for (const name of Object.keys(process.env)) {
      if (/^AWS_(?!EC2_METADATA_DISABLED)/.test(name)) vi.stubEnv(name, undefined);
    }
    config = join(await tempFolder(), "config");
    vi.stubEnv("AWS_CONFIG_FILE", config);
    vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", `${config}.missing`);
    vi.stubEnv("AWS_ACCESS_KEY_ID", settings.login);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", settings.password);
  });
  afterEach(() => vi.unstubAllEnvs());

  test("wrong keys fail at once, and the error holds no secret", async () => {
    await check({});
    const wrong = { password: "wrong-secret", aws_session_token: "wrong-token" };
    for (const changes of [{ password: wrong.password }, { login: "nobody" }, wrong]) {
      const error = await check(changes).catch((error) => error);
      expect(error).toMatchObject({ code: "s3/bad-credentials", retryable: false });
      expect(inspect(error, { depth: null })).not.toContain("wrong-");
    }
  });

  test("the machine's credentials are used when asked for, and masked", async () => {
    const mask = vi.fn();
    await check({ ...noKeys, use_ambient_credentials: "true" }, { mask });
    expect(mask).toHaveBeenCalledWith(settings.password);
  });

  test("a connection URI of type aws opens the hook", async () => {
    const { endpoint_url, requests } = await relay();
    const query = new URLSearchParams({ endpoint_url, region_name: "eu-west-1" });
    const uri = `aws://${settings.login}:${settings.password}@/?${query.toString()}`;
    await withHook(s3, uri, (store) => store.ping());
    expect(requests[0].headers.authorization).toContain("/eu-west-1/s3/");
  });

  // The SDK's own variable leads to the store, so the hook uses the settings that it has for Amazon.
  test.each([3, 6 * MIB])("without endpoint_url, %i bytes go with checksums", async (size) => {
    const { endpoint_url, requests } = await relay();
    vi.stubEnv("AWS_ENDPOINT_URL", endpoint_url);
    const store = await open({ ...noKeys, endpoint_url: "", use_ambient_credentials: true });
    const [bucket, body] = [await newBucket(), Buffer.alloc(size, "abc")];
    const [from, to] = [
      { bucket, key: "a" },
      { bucket, key: "b" },
    ];
    await store.write({ ...from, body });
    expect(requests.some(({ headers }) => headers["x-amz-checksum-crc32"])).toBe(true);
    await store.copy({ from, to, ifExists: "fail" });
    for (const at of [from, to]) expect((await buffer(store.read(at))).equals(body)).toBe(true);
    expect(await store.deleteKeys({ bucket, keys: ["a", "b"] })).toBe(2);
  });

  test("a profile brings its keys and its region", async () => {
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "not-these");
    const lines = [
      "[profile lake]",
      "region = ap-northeast-2",
      `aws_access_key_id = ${settings.login}`,
      `aws_secret_access_key = ${settings.password}`,
    ];
    await writeFile(config, lines.join("\n"));
    const { endpoint_url, requests } = await relay();
    const mask = vi.fn();
    await check({ ...noKeys, endpoint_url, profile_name: "lake" }, { mask });
    expect(requests[0].headers.authorization).toContain("/ap-northeast-2/s3/");
    expect(mask).toHaveBeenCalledWith(settings.password);
  });

  test("a missing profile does not fall back on the machine's credentials", async () => {
    await expect(check({ ...noKeys, profile_name: "lake" })).rejects.toMatchObject({
      code: "s3/credentials-missing",
      message: expect.stringContaining("lake"),
    });
  });

  test.each([
    ["falls silent", staySilent, "s3/network"],
    ["hangs up", (_, response) => response.destroy(), "s3/network"],
    ["is overloaded", (_, response) => refuse(response, 503, "SlowDown"), "s3/unavailable"],
  ])("a store that %s is tried again, and the failure is retryable", async (_, act, code) => {
    const timers = vi.spyOn(Socket.prototype, "setTimeout").mockImplementation(function (_, fire) {
      return fire ? this.once("timeout", fire) : this;
    });
    onTestFinished(() => timers.mockRestore());
    const { endpoint_url, requests } = await relay(act);
    await expect(check({ endpoint_url, timeout: "5s", retries: 1 })).rejects.toMatchObject({
      code,
      retryable: true,
    });
    expect(requests).toHaveLength(2);
  });

  test.each([200, 403, 404])(
    "a web page with status %i is not taken for a store",
    async (status) => {
      const { endpoint_url } = await relay((_, response) =>
        response
          .writeHead(status, { "content-type": "text/html" })
          .end("<html><body>Sign in</body></html>"),
      );
      const store = await open({ endpoint_url });
      const at = { bucket: "lake", key: "a" };
      const calls = [
        store.ping(),
        store.write({ ...at, body: "a" }),
        store.head(at),
        store.list(at)[Symbol.asyncIterator]().next(),
        store.read(at)[Symbol.asyncIterator]().next(),
        store.delete(at),
      ];
      const results = await Promise.allSettled(calls);
      expect(results.map(({ reason }) => reason?.retryable)).toEqual(calls.map(() => false));
    },
  );

  test("a private CA must be named", async () => {
    const [key, cert] = [`${config}.key`, `${config}.pem`];
    const make = `req -x509 -newkey rsa:2048 -nodes -subj /CN=store -addext subjectAltName=IP:127.0.0.1`;
    execFileSync("openssl", [...make.split(" "), "-keyout", key, "-out", cert], {
      stdio: "ignore",
    });
    const { endpoint_url } = await relay(undefined, {
      key: await readFile(key),
      cert: await readFile(cert),
    });
    await expect(check({ endpoint_url })).rejects.toMatchObject({ code: "s3/tls" });
    await check({ endpoint_url, verify: cert });
    await check({ endpoint_url, verify: false });
    await expect(check({ verify: `${cert}.missing` })).rejects.toMatchObject({
      code: "connection/ca-unreadable",
    });
  });
});
