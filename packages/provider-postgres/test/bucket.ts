import { randomUUID } from "node:crypto";
import { S3 } from "@aws-sdk/client-s3";
import { beforeAll } from "vitest";

export const s3Url = process.env.MILLRACE_TEST_S3_URL;

/** Gives the suite an empty bucket, and the `settings` with which the S3 hook reaches it. */
export function useBucket() {
  const lake = { bucket: `test-${randomUUID()}`, settings: undefined };
  beforeAll(async () => {
    const { origin, username, password } = new URL(s3Url);
    lake.settings = { endpoint_url: origin, login: username, password };
    const admin = new S3({
      endpoint: origin,
      region: "us-east-1",
      forcePathStyle: true,
      credentials: { accessKeyId: username, secretAccessKey: password },
    });
    await admin.createBucket({ Bucket: lake.bucket });
    admin.destroy();
  });
  return lake;
}
