import { createHash } from "node:crypto";
import type { _Error as KeyFailure } from "@aws-sdk/client-s3";
import { MillraceError, refusal } from "@millrace/core";
import { isTransient } from "./errors.ts";
import { checkLocation, type S3Location } from "./location.ts";
import { listPages } from "./objects.ts";
import type { Session } from "./session.ts";

export interface DeleteKeys {
  bucket: string;
  keys: readonly string[];
}

export interface DeletePrefix {
  bucket: string;
  /** Ends in "/", unless `matchPartialNames` is set. */
  prefix: string;
  /** Allows a prefix such as "day=1", which also takes "day=10" to "day=19". */
  matchPartialNames?: boolean;
}

const BATCH_SIZE = 1000;
const FAILURES_SHOWN = 5;

export async function deleteKeys(session: Session, { bucket, keys }: DeleteKeys): Promise<number> {
  if (!Array.isArray(keys)) {
    throw refusal("s3/invalid-option", "keys is not a list.", 'Write it like ["a.csv"].');
  }
  const unique = [...new Set<string>(keys)];
  for (const key of unique) checkLocation({ bucket, key });
  await deleteInBatches(session, bucket, unique);
  return unique.length;
}

export async function deletePrefix(session: Session, options: DeletePrefix): Promise<number> {
  const { bucket, prefix } = options;
  if (typeof prefix !== "string" || /^[\s/]*$/.test(prefix)) {
    throw refusal(
      "s3/empty-prefix",
      `The prefix is empty, which would delete everything in "${bucket}".`,
      "Name a folder. To empty a bucket on purpose, list it and pass the keys to deleteKeys.",
    );
  }
  if (!prefix.endsWith("/") && !options.matchPartialNames) {
    throw refusal(
      "s3/partial-prefix",
      `The prefix "${prefix}" would also delete keys such as "${prefix}0/…".`,
      `Write "${prefix}/" for that folder alone, or pass matchPartialNames: true.`,
    );
  }
  let count = 0;
  for await (const page of listPages(session, bucket, prefix)) {
    await deleteInBatches(
      session,
      bucket,
      page.map(({ key }) => key),
    );
    count += page.length;
  }
  return count;
}

/** Goes on after a cancellation, and only warns: a leftover must not hide how the task ended. */
export async function deleteLeftovers(session: Session, all: readonly S3Location[]): Promise<void> {
  for (const bucket of new Set(all.map((one) => one.bucket))) {
    const keys = all.filter((one) => one.bucket === bucket).map(({ key }) => key);
    await deleteInBatches(session, bucket, keys, session.untilCleanedUp).catch((error: Error) => {
      session.log.warn(`Temporary objects such as "${keys[0]}" may be left. ${error.message}`);
    });
  }
}

async function deleteInBatches(
  session: Session,
  bucket: string,
  keys: string[],
  until = session.untilCancelled,
): Promise<void> {
  const { client, sdk } = session;
  const action = `Deleting keys in s3://${bucket}`;
  for (const key of keys.filter((key) => !suitsBatch(key))) {
    const command = new sdk.DeleteObjectCommand({ Bucket: bucket, Key: key });
    await session.run(action, () => client.send(command, until), until);
  }
  const objects = keys.filter(suitsBatch).map((key) => ({ Key: key }));
  for (let start = 0; start < objects.length; start += BATCH_SIZE) {
    const batch = objects.slice(start, start + BATCH_SIZE);
    const command = new sdk.DeleteObjectsCommand({
      Bucket: bucket,
      Delete: { Objects: batch, Quiet: true },
    });
    // This call needs a checksum. The SDK sends CRC32, and many other stores know only MD5.
    command.middlewareStack.add(
      (next) => (args) => {
        const { headers, body } = args.request as { headers: Record<string, string>; body: string };
        headers["content-md5"] = createHash("md5").update(body).digest("base64");
        return next(args);
      },
      { step: "build" },
    );
    const { Errors = [] } = await session.run(action, () => client.send(command, until), until);
    if (Errors.length > 0) throw notDeleted(bucket, Errors);
  }
}

/**
 * XML cannot carry most control characters, and one of them would spoil its whole batch. And in a
 * batch, MinIO takes "a/../b" or "a//b" for a path, and deletes another object.
 */
function suitsBatch(key: string): boolean {
  return !/[\p{Cc}\ufffe\uffff]|(^|\/)\.{0,2}\/|(^|\/)\.{1,2}$/u.test(key);
}

function notDeleted(bucket: string, failures: KeyFailure[]): MillraceError {
  const shown = failures.slice(0, FAILURES_SHOWN).map(({ Key, Code }) => `"${Key}" (${Code})`);
  const hidden = failures.length - shown.length;
  return new MillraceError({
    code: "s3/not-deleted",
    message: `Deleting stopped, as the store kept ${shown.join(", ")}${hidden > 0 ? ` and ${hidden} more` : ""} in s3://${bucket}.`,
    remedy: "Check the connection's permissions and any object locks, then delete again.",
    retryable: failures.every(({ Code = "" }) => isTransient(Code)),
  });
}
