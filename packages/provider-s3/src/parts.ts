import { refusal } from "@millrace/core";
import { explain, statusOf } from "./errors.ts";
import { type S3Location, uriOf } from "./location.ts";
import type { Session } from "./session.ts";

export const MIB = 1024 * 1024;
export const MAX_PARTS = 10_000;
const MIN_PART_SIZE = 5 * MIB;
const MAX_PART_SIZE = 5 * 1024 * MIB;

/** The wanted size, raised where an object of `totalSize` would otherwise need too many parts. */
export function partSizeFor(wanted: number, totalSize = 0): number {
  if (!Number.isInteger(wanted) || wanted < MIN_PART_SIZE || wanted > MAX_PART_SIZE) {
    throw refusal(
      "s3/invalid-option",
      `partSize is ${wanted}.`,
      `Give a whole number of bytes from 5 MiB (${MIN_PART_SIZE}) to 5 GiB.`,
    );
  }
  return Math.max(wanted, Math.ceil(totalSize / MAX_PARTS));
}

/** Never throws, so that the failure which ended the upload is the one reported. */
export async function abortMultipart(
  { client, sdk, untilCleanedUp, log }: Session,
  target: S3Location,
  uploadId: string | undefined,
): Promise<void> {
  const input = { Bucket: target.bucket, Key: target.key, UploadId: uploadId };
  try {
    await client.send(new sdk.AbortMultipartUploadCommand(input), untilCleanedUp);
  } catch (error) {
    if (statusOf(error) === 404) return;
    const { message } = explain(error, `Removing the unfinished parts of ${uriOf(target)}`);
    log.warn(`${message} They are billed until upload ${uploadId} is aborted.`);
  }
}
