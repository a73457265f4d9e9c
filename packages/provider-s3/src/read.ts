import type { Readable } from "node:stream";
import type { GetObjectCommandOutput } from "@aws-sdk/client-s3";
import { MillraceError } from "@millrace/core";
import { EtagHash } from "./etag.ts";
import { checkLocation, type S3Location, uriOf } from "./location.ts";
import type { Session } from "./session.ts";

/** The object's bytes. If they do not match what the store says of them, the last step throws. */
export async function* read(session: Session, location: S3Location): AsyncGenerator<Uint8Array> {
  checkLocation(location);
  const { client, sdk, untilCancelled } = session;
  const action = `Reading ${uriOf(location)}`;
  const command = new sdk.GetObjectCommand({ Bucket: location.bucket, Key: location.key });
  const object = await session.run(action, () => client.send(command, untilCancelled));
  const body = (object.Body as Readable).on("error", () => {});
  try {
    const check = await etagCheck(session, location, object);
    let size = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      check?.hash.update(chunk);
      yield chunk;
    }
    untilCancelled.abortSignal.throwIfAborted();
    if (size !== (object.ContentLength ?? size) || (await check?.fails())) {
      throw new MillraceError({
        code: "s3/corrupt-download",
        message: `The bytes that came from ${uriOf(location)} do not match its size or its ETag.`,
        remedy:
          "Try again. If the store's ETags are not MD5 sums, set the connection's verify_etag to false.",
        retryable: true,
      });
    }
  } catch (error) {
    throw session.explain(error, action);
  } finally {
    // An unread body keeps its socket.
    body.destroy();
  }
}

interface EtagCheck {
  readonly hash: EtagHash;
  fails(): Promise<boolean>;
}

/** Undefined where the ETag is no MD5 sum, or cannot be worked out again. */
async function etagCheck(
  session: Session,
  location: S3Location,
  object: GetObjectCommandOutput,
): Promise<EtagCheck | undefined> {
  const [, etag, count] =
    /^"?([\da-f]{32}(?:-(\d+))?)"?$/.exec(object.ETag?.toLowerCase() ?? "") ?? [];
  const isOpaque =
    object.ServerSideEncryption?.startsWith("aws:") || location.bucket.endsWith("--x-s3");
  if (etag === undefined || isOpaque || !session.settings.verifyEtag) return undefined;
  if (count === undefined) {
    const hash = new EtagHash();
    return { hash, fails: async () => hash.digest() !== etag };
  }

  const partCount = Number(count);
  const sizeOfPart = async (PartNumber: number): Promise<number | undefined> => {
    const { client, sdk, untilCancelled } = session;
    const input = { Bucket: location.bucket, Key: location.key, IfMatch: object.ETag, PartNumber };
    // Not every store tells of parts, and that is no reason to fail a download.
    const part = await client
      .send(new sdk.HeadObjectCommand(input), untilCancelled)
      .catch(() => undefined);
    return part?.PartsCount === partCount ? part.ContentLength : undefined;
  };
  const partSize = await sizeOfPart(1);
  if (!partSize || Math.ceil((object.ContentLength ?? 0) / partSize) !== partCount)
    return undefined;
  const hash = new EtagHash(partSize);
  return {
    hash,
    async fails() {
      if (hash.digest() === etag) return false;
      // Parts are nearly always alike in size. Only if these are does the difference prove anything.
      for (let number = 2; number < partCount; number++) {
        if (((await sizeOfPart(number)) ?? partSize) !== partSize) return false;
      }
      return true;
    },
  };
}
