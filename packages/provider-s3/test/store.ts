import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, request as httpRequest } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { S3 } from "@aws-sdk/client-s3";
import { openHook } from "@millrace/core";
import { onTestFinished } from "vitest";
import { s3 } from "../src/index.ts";

export const MIB = 1024 * 1024;
export const noStore = !process.env.MILLRACE_TEST_S3_URL;
const url = new URL(process.env.MILLRACE_TEST_S3_URL || "http://key:secret@127.0.0.1:1");
export const settings = { endpoint_url: url.origin, login: url.username, password: url.password };

// The SDK's notice about its future releases would stand above every test file.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** The SDK without our code, to set up and to see what the store really holds. */
export const admin = new S3({
  endpoint: url.origin,
  region: "us-east-1",
  forcePathStyle: true,
  credentials: { accessKeyId: url.username, secretAccessKey: url.password },
});

export async function newBucket() {
  const bucket = `test-${randomUUID()}`;
  await admin.createBucket({ Bucket: bucket });
  return bucket;
}

export async function keysIn(bucket) {
  const { Contents = [] } = await admin.listObjectsV2({ Bucket: bucket });
  return Contents.map(({ Key }) => Key);
}

export async function stored(bucket, key) {
  return buffer((await admin.getObject({ Bucket: bucket, Key: key })).Body);
}

export async function unfinishedUploads(bucket, key) {
  return (await admin.listMultipartUploads({ Bucket: bucket, Prefix: key })).Uploads ?? [];
}

/** Lets unsigned requests do this one thing, which gives a test a user with few rights. */
export async function allowAnonymous(bucket, Action, keys = "*") {
  const Resource = `arn:aws:s3:::${bucket}/${keys}`;
  const Statement = [{ Effect: "Allow", Principal: "*", Action, Resource }];
  const Policy = JSON.stringify({ Version: "2012-10-17", Statement });
  await admin.putBucketPolicy({ Bucket: bucket, Policy });
  return { login: "", password: "", anonymous: true };
}

export async function open(changes = {}, options = {}) {
  const opened = await openHook(s3, { ...settings, ...changes }, options);
  onTestFinished(opened.close);
  return opened.hook;
}

/**
 * A loopback relay to the store, which records requests. `meddle(request, response, ask)` may return
 * `response`, once it has answered or means not to. `ask()` gets the store's own reply.
 */
export async function relay(meddle?, tls?) {
  const requests = [];
  const sockets = new Set();
  const answer = async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const request = { method, path, headers, body: await buffer(incoming) };
    requests.push(request);
    const ask = async () => {
      const { expect: _, ...passed } = headers;
      const options = { method, path, headers: passed, agent: false };
      const [reply] = await once(httpRequest(url.origin, options).end(request.body), "response");
      const { connection: __, ...kept } = reply.headers;
      return { status: reply.statusCode, headers: kept, body: await buffer(reply) };
    };
    if ((await meddle?.(request, response, ask)) === response) return;
    const reply = await ask();
    response.writeHead(reply.status, reply.headers).end(reply.body);
  };
  const listener = (request, response) =>
    void answer(request, response).catch(() => response.destroy());
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  // Only the client hangs up, so a socket that it leaks stays in `sockets`.
  server.keepAliveTimeout = 0;
  server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  const { port } = server.address();
  return { endpoint_url: `http${tls ? "s" : ""}://127.0.0.1:${port}`, port, requests, sockets };
}

export function refuse(response, status, code) {
  return response.writeHead(status).end(`<Error><Code>${code}</Code><Message>No</Message></Error>`);
}

export async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), "millrace-s3-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
