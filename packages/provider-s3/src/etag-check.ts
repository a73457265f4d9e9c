import type { GetObjectCommandOutput } from "@aws-sdk/client-s3";
import { EtagHash } from "./etag.ts";
import type { S3Location } from "./location.ts";
import type { Session } from "./session.ts";

interface EtagCheck {
  readonly hash: EtagHash;
  fails(): Promise<boolean>;
}

/** Undefined where the ETag is no MD5 sum, or cannot be worked out again. */
export async function etagCheck(
  session: Session,
  location: S3Location,
  object: Pick<GetObjectCommandOutput, "ETag" | "ContentLength" | "ServerSideEncryption">,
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
