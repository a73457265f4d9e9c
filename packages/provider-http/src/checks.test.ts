import {
  checkClosesWhatItOpens,
  checkLeaksNoSecret,
  checkMarksErrors,
  checkStopsOnAbort,
} from "@millrace/core/testing";
import { describe, expect, test } from "vitest";
import { quick, serve } from "../test/servers.ts";
import { downloadUrl, httpRequest, slack, waitForUrl } from "./index.ts";

const password = "s3cret/t0ken+value";
const options = { connId: "api", url: "/report" };
const passes = (check) => expect(check).resolves.toBeUndefined();

/** Its refusals quote the request, credentials and all, as some real servers' do. */
async function answering(status) {
  const server = await serve(({ url, headers }, response) => {
    if (status === "never") return undefined;
    return response.writeHead(status).end(status === 200 ? "ok" : url + JSON.stringify(headers));
  });
  const api = { ...quick, host: server.url, login: "me", password };
  return { server, connections: { api } };
}

describe.each([
  ["httpRequest", { operator: httpRequest, options }],
  ["downloadUrl", { operator: downloadUrl, options }],
  ["waitForUrl", { operator: waitForUrl, options }],
  ["the slack hook", { run: async (ctx) => (await ctx.hook(slack, "api")).post("Hello") }],
])("%s", (_name, trial) => {
  test("stops on abort", async () => {
    const { server, connections } = await answering("never");
    const whenBusy = async () => expect.poll(() => server.requests).toHaveLength(1);
    await passes(checkStopsOnAbort({ ...trial, connections, whenBusy }));
  });

  test.each([200, 401])("closes what it opens and leaks no secret, on %i", async (status) => {
    const { connections } = await answering(status);
    const fails = status !== 200;
    await passes(checkClosesWhatItOpens({ ...trial, connections, fails }));
    await passes(checkLeaksNoSecret({ ...trial, connections, fails }));
  });

  test("does not retry wrong credentials", async () => {
    const { connections } = await answering(401);
    await passes(checkMarksErrors({ ...trial, connections, retryable: false }));
  });

  // The sensor waits through an outage instead of failing.
  if (trial.operator === waitForUrl) return;
  test("marks an outage as retryable, and leaks no secret in it", async () => {
    const { server, connections } = await answering(503);
    await passes(checkMarksErrors({ ...trial, connections, retryable: true }));
    await server.stop();
    await passes(checkMarksErrors({ ...trial, connections, retryable: true }));
    await passes(checkLeaksNoSecret({ ...trial, connections, fails: true }));
  });
});
