import type { CompletedPart, HeadObjectCommandOutput } from "@aws-sdk/client-s3";
import { type Condition, commit, type IfExists } from "./commit.ts";
import { noSuchKey, unlessChanged } from "./errors.ts";
import { objectAt, type S3Location, type S3Object, uriOf } from "./location.ts";
import { headObject } from "./objects.ts";
import { abortMultipart, MIB, partSizeFor } from "./parts.ts";
import type { Session } from "./session.ts";

export interface Copy {
  from: S3Location;
  to: S3Location;
  /** Default "replace". */
  ifExists?: IfExists;
  /** A larger object is copied in parts of this many bytes. Default 256 MiB. */
  partSize?: number;
}

/** The bytes stay inside the store. */
export async function copy(session: Session, options: Copy): Promise<S3Object> {
  const { client, sdk, untilCancelled } = session;
  const { from, to, ifExists } = options;
  const source = await headObject(session, from);
  if (source === undefined) throw noSuchKey(`Copying ${uriOf(from)}`);
  const size = source.ContentLength ?? 0;
  const partSize = partSizeFor(options.partSize ?? 256 * MIB, size);
  // The store refuses to copy an object onto itself, and there is nothing to do.
  if (uriOf(from) === uriOf(to) && ifExists !== "fail") return objectAt(to, size);

  await commit(session, { ...to, ifExists }, async (condition) => {
    // Not every store obeys a condition on a copy in one call. All do at the end of one in parts.
    if (size > partSize || condition.IfNoneMatch) {
      return copyInParts(session, { ...options, partSize }, source, condition);
    }
    const input = { Bucket: to.bucket, Key: to.key, ...sourceOf(from, source) };
    await unlessChanged(uriOf(from), client.send(new sdk.CopyObjectCommand(input), untilCancelled));
  });
  return objectAt(to, size);
}

async function copyInParts(
  session: Session,
  { from, to, partSize }: Copy & { partSize: number },
  source: HeadObjectCommandOutput,
  { IfNoneMatch, Metadata }: Condition,
): Promise<void> {
  const { client, sdk, untilCancelled, untilPartsAreCut, untilCleanedUp } = session;
  const target = { Bucket: to.bucket, Key: to.key };
  const {
    ContentLength: size = 0,
    ContentType,
    ContentEncoding,
    ContentDisposition,
    ContentLanguage,
    CacheControl,
  } = source;
  const start = new sdk.CreateMultipartUploadCommand({
    ...target,
    ContentType,
    ContentEncoding,
    ContentDisposition,
    ContentLanguage,
    CacheControl,
    Metadata: { ...source.Metadata, ...Metadata },
  });
  const { UploadId } = await client.send(start, untilCleanedUp);
  try {
    const Parts: CompletedPart[] = [];
    for (let first = 0; first === 0 || first < size; first += partSize) {
      untilCancelled.abortSignal.throwIfAborted();
      const PartNumber = Parts.length + 1;
      const part = new sdk.UploadPartCopyCommand({
        ...target,
        ...sourceOf(from, source),
        UploadId,
        PartNumber,
        CopySourceRange:
          size > partSize ? `bytes=${first}-${Math.min(first + partSize, size) - 1}` : undefined,
      });
      const { CopyPartResult } = await unlessChanged(
        uriOf(from),
        client.send(part, untilPartsAreCut),
      );
      Parts.push({ PartNumber, ETag: CopyPartResult?.ETag });
    }
    const input = { ...target, UploadId, IfNoneMatch, MultipartUpload: { Parts } };
    await client.send(new sdk.CompleteMultipartUploadCommand(input), untilCancelled);
  } catch (error) {
    await abortMultipart(session, to, UploadId);
    throw error;
  }
}

/** Pinned to the version that was measured, so that a copy never mixes two of them. */
function sourceOf(
  { bucket, key }: S3Location,
  { ETag }: HeadObjectCommandOutput,
): { CopySource: string; CopySourceIfMatch: string | undefined } {
  const path = key.split("/").map(encodeURIComponent).join("/");
  return { CopySource: `${bucket}/${path}`, CopySourceIfMatch: ETag };
}
