import { once } from "node:events";
import { defineDag } from "@millrace/core";
import {
  checkClosesWhatItOpens,
  checkLeaksNoSecret,
  checkMarksErrors,
  checkStopsOnAbort,
  runDag,
} from "@millrace/core/testing";
import { describe, expect, test } from "vitest";
import { startStandIn } from "../test/stand-in.ts";
import { saveRecord, waitForRecord } from "./index.ts";

test("a DAG waits, through an outage, for a record and copies it", async () => {
  const { connections, records } = await startStandIn(404, 503);
  records.set("a&b", "hello");
  const copy = defineDag({ id: "copy" }, (dag) => {
    const text = dag.add("wait", waitForRecord, { connId: "api", id: "a&b" });
    return dag.add("save", saveRecord, { connId: "api", id: "copy", text });
  });

  const run = await runDag(copy, { connections });
  expect(run.outputs).toBe("copy");
  expect(records.get("copy")).toBe("hello");
});

// Each check rejects, with the reason, when the provider fails it.
describe("saveRecord", () => {
  const trial = { operator: saveRecord, options: { connId: "api", id: "a", text: "hello" } };

  test("stops on abort", async () => {
    const { connections, server } = await startStandIn("hang");
    const whenBusy = () => once(server, "request");
    await expect(checkStopsOnAbort({ ...trial, connections, whenBusy })).resolves.toBeUndefined();
  });

  test.each([
    ["closes what it opens", checkClosesWhatItOpens],
    ["leaks no secret", checkLeaksNoSecret],
  ])("%s", async (_, check) => {
    const { connections } = await startStandIn(401);
    await expect(check({ ...trial, connections, fails: true })).resolves.toBeUndefined();
    await expect(check({ ...trial, connections })).resolves.toBeUndefined();
  });

  test.each([
    { status: 503, retryable: true },
    { status: 401, retryable: false },
  ])("marks status $status as retryable: $retryable", async ({ status, retryable }) => {
    const { connections } = await startStandIn(status);
    await expect(checkMarksErrors({ ...trial, connections, retryable })).resolves.toBeUndefined();
  });

  test("marks a service that is down as retryable", async () => {
    const { connections, stop } = await startStandIn();
    stop();
    const check = checkMarksErrors({ ...trial, connections, retryable: true });
    await expect(check).resolves.toBeUndefined();
  });
});
