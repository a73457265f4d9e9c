import {
  checkClosesWhatItOpens,
  checkLeaksNoSecret,
  checkMarksErrors,
  checkStopsOnAbort,
} from "@millrace/core/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { admin, newBucket, noStore, refuse, relay, settings } from "../test/store.ts";
import { copyObject, deleteObjects, downloadFile, uploadFile, waitForKey } from "./index.ts";

const passes = (check) => expect(check).resolves.toBeUndefined();
const wrongSecret = { password: "not/the+secret" };

describe.skipIf(noStore)("the provider checks", () => {
  let bucket;
  beforeAll(async () => {
    bucket = await newBucket();
    await admin.putObject({ Bucket: bucket, Key: "a", Body: "text" });
  });

  describe.each([
    [uploadFile, () => ({ bucket, key: "b", file: import.meta.filename })],
    [downloadFile, () => ({ bucket, key: "a" })],
    [copyObject, () => ({ from: { bucket, key: "a" }, to: { bucket, key: "c" } })],
    [deleteObjects, () => ({ bucket, keys: ["d"] })],
    [waitForKey, () => ({ bucket, key: "a" })],
  ])("$0.name", (operator, options) => {
    const trial = (changes = {}) => ({
      operator,
      options: { connId: "aws", ...options() },
      connections: { aws: { ...settings, retries: 0, ...changes } },
    });

    test("stops on abort", async () => {
      const { endpoint_url, requests } = await relay((_request, response) => response);
      const whenBusy = async () => expect.poll(() => requests.length).toBeGreaterThan(0);
      await passes(checkStopsOnAbort({ ...trial({ endpoint_url }), whenBusy }));
    });

    test.each([
      ["closes what it opens", checkClosesWhatItOpens],
      ["leaks no secret", checkLeaksNoSecret],
    ])("%s", async (_, check) => {
      await passes(check(trial()));
      await passes(check({ ...trial(wrongSecret), fails: true }));
    });

    test("does not retry a wrong secret", async () => {
      await passes(checkMarksErrors({ ...trial(wrongSecret), retryable: false }));
    });

    // The sensor waits through an outage instead of failing.
    if (operator === waitForKey) return;
    test("marks an outage as retryable", async () => {
      const { endpoint_url } = await relay((_, response) => refuse(response, 503, "SlowDown"));
      await passes(checkMarksErrors({ ...trial({ endpoint_url }), retryable: true }));
    });
  });
});
