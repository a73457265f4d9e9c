import type { Readable } from "node:stream";
import type { GetObjectCommandOutput } from "@aws-sdk/client-s3";
import { MillraceError } from "@millrace/core";
import { unlessChanged } from "./errors.ts";
import { etagCheck } from "./etag-check.ts";
import { checkLocation, type S3Location, uriOf } from "./location.ts";
import type { Session } from "./session.ts";

/** The object's bytes. If they do not match what the store says of them, the last step throws. */
export async function* read(session: Session, location: S3Location): AsyncGenerator<Uint8Array> {
  checkLocation(location);
  const action = `Reading ${uriOf(location)}`;
  const object = await session.run(action, () => get(session, location));
  try {
    const check = await etagCheck(session, location, object);
    let size = 0;
    for await (const chunk of resuming(session, location, object)) {
      size += chunk.length;
      check?.hash.update(chunk);
      yield chunk;
    }
    session.untilCancelled.abortSignal.throwIfAborted();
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
    object.Body.destroy();
  }
}

/** `Body` keeps its socket until it is read to the end or destroyed. */
type Reply = Omit<GetObjectCommandOutput, "Body"> & { Body: Readable };

async function get(
  { client, sdk, untilCancelled }: Session,
  { bucket, key }: S3Location,
  rest?: { Range: string; IfMatch: string },
): Promise<Reply> {
  const command = new sdk.GetObjectCommand({ Bucket: bucket, Key: key, ...rest });
  const reply = await client.send(command, untilCancelled);
  // Whoever reads the body hears its errors; one that comes sooner must not end the process.
  return { ...reply, Body: (reply.Body as Readable).on("error", () => {}) };
}

/** The SDK's retries end with the headers. This carries on where a body was cut or timed out. */
async function* resuming(
  session: Session,
  location: S3Location,
  first: Reply,
): AsyncGenerator<Buffer> {
  const { ETag, ContentLength = 0 } = first;
  let reply = first;
  let offset = 0;
  let triesInVain = 0;
  try {
    for (;;) {
      try {
        for await (const chunk of reply.Body as AsyncIterable<Buffer>) {
          offset += chunk.length;
          triesInVain = 0;
          yield chunk;
        }
        return;
      } catch (error) {
        const canResume = isCut(error) && ETag !== undefined && offset < ContentLength;
        if (!canResume || triesInVain++ >= session.settings.retries) throw error;
        const rest = get(session, location, { Range: `bytes=${offset}-`, IfMatch: ETag });
        reply = await unlessChanged(uriOf(location), rest);
        // A store that ignores either header would have us join bytes that do not belong together.
        if (reply.ETag !== ETag || !reply.ContentRange?.startsWith(`bytes ${offset}-`)) throw error;
      }
    }
  } finally {
    reply.Body.destroy();
  }
}

function isCut(error: unknown): boolean {
  const { name, code } = error as NodeJS.ErrnoException;
  return code === "ECONNRESET" || name === "TimeoutError";
}
