import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { sha256 } from "../harness/sha256.ts";
import { measuredTask, runMeasuredTask } from "../harness/measured-task.ts";
import { createProject } from "../harness/project.ts";
import { startService } from "../harness/services.ts";
import type { Measurement } from "../measurement.ts";

const TRANSFER = measuredTask(
  "transfer",
  `import { s3 } from "@millrace/provider-s3";`,
  `const store = await ctx.hook(s3, "lake");
  const object = { bucket: "bench", key: "large.bin" };
  const began = performance.now();
  await store.upload({ ...object, file: "sent.bin" });
  const uploaded = performance.now();
  await store.download({ ...object, path: "received.bin" });
  return { upMs: uploaded - began, downMs: performance.now() - uploaded };`,
);

export const s3Transfer: Measurement = {
  name: "s3-transfer",
  summary: "A 1 GB file to MinIO and back",
  kind: "long",
  async run(context) {
    const megabytes = context.sized(1024);
    const { origin, username, password } = new URL((await startService(context, "Minio")).url);
    const { S3 } = await import("@aws-sdk/client-s3");
    const credentials = { accessKeyId: username, secretAccessKey: password };
    const store = new S3({
      endpoint: origin,
      region: "us-east-1",
      forcePathStyle: true,
      credentials,
    });
    context.defer(() => store.destroy());
    await store.createBucket({ Bucket: "bench" });

    const project = createProject(
      context,
      { "dags/transfer.ts": TRANSFER },
      { MILLRACE_CONN_LAKE: `aws://${username}:${password}@/?endpoint_url=${origin}` },
    );
    for (let written = 0; written < megabytes; written++)
      appendFileSync(project.path("sent.bin"), randomBytes(2 ** 20));
    const { upMs, downMs, peakMb } = await runMeasuredTask<"upMs" | "downMs">(project, "transfer");
    assert.equal(
      await sha256(project.path("received.bin")),
      await sha256(project.path("sent.bin")),
    );
    return [
      { label: `upload of ${megabytes} MB`, value: (1000 * megabytes) / upMs, unit: "MB/s" },
      { label: "download", value: (1000 * megabytes) / downMs, unit: "MB/s" },
      { label: "peak memory of the task", value: peakMb, unit: "MB", target: { atMost: 250 } },
    ];
  },
};
