import { readFile } from "node:fs/promises";
import { defineDag } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { expect, test } from "vitest";
import { quick, serve, tempFolder } from "../test/servers.ts";
import { downloadUrl, httpRequest, waitForUrl } from "./index.ts";

async function runTask(operator, options, handle) {
  const server = await serve(handle);
  const dag = defineDag({ id: "web" }, (dag) =>
    dag.add("task", operator, { connId: "api", ...options }),
  );
  const connections = { api: { host: server.url, ...quick } };
  const run = await runDag(dag, { connections, filesDir: await tempFolder() });
  return { run, task: run.task("task"), requests: server.requests };
}

test("httpRequest gives the status with JSON or text", async () => {
  const json = await runTask(httpRequest, { url: "/jobs", json: { a: 1 } }, ({ body }) => ({
    got: body,
  }));
  expect(json.run.outputs).toEqual({ status: 200, body: { got: '{"a":1}' } });
  const text = await runTask(httpRequest, { url: "/" }, (_, response) =>
    response.writeHead(202).end("1"),
  );
  expect(text.run.outputs).toEqual({ status: 202, body: "1" });
});

test("downloadUrl names the run's file after the URL's path", async () => {
  const { run } = await runTask(downloadUrl, { url: "/files/a.csv?key=1/2" }, (_, response) =>
    response.end("a,b"),
  );
  expect(run.outputs).toMatch(/\/a\.csv$/);
  expect(await readFile(run.outputs, "utf8")).toBe("a,b");
});

test("waitForUrl waits through a cut connection, 404 and 503", async () => {
  const { run, requests } = await runTask(waitForUrl, { url: "/ready" }, (_, response, count) =>
    count === 1 ? response.destroy() : response.writeHead([404, 503, 200][count - 2]).end(),
  );
  expect(run.state).toBe("success");
  expect(requests).toHaveLength(4);
});

test("waitForUrl fails on a 403", async () => {
  const { task, requests } = await runTask(waitForUrl, { url: "/" }, (_, response) =>
    response.writeHead(403).end(),
  );
  expect(task.error.message).toContain("403");
  expect(requests).toHaveLength(1);
});

test.each([
  ["1m", 3600, "90m"],
  ["1s", 30, "45s"],
  ["1h", 120, "90m"],
])(
  "waitForUrl keeps the longer of %s and a Retry-After of %i",
  async (pokeEvery, seconds, giveUpAfter) => {
    const options = { url: "/", pokeEvery, giveUpAfter };
    const { task, requests } = await runTask(waitForUrl, options, (_, response) =>
      response.writeHead(429, { "retry-after": seconds }).end(),
    );
    expect(task.error.code).toBe("sensor/gave-up");
    // At the start, after one pause, and a last time on giving up.
    expect(requests).toHaveLength(3);
  },
);
