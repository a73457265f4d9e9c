import { open } from "node:fs/promises";
import { addAbortSignal, Readable } from "node:stream";
import type { S3Client } from "@aws-sdk/client-s3";
import { MillraceError, refusal, type TableFile } from "@millrace/core";
import { commit, type IfExists } from "./commit.ts";
import { objectAt, type S3Location, type S3Object } from "./location.ts";
import { abortMultipart, MAX_PARTS, MIB, partSizeFor } from "./parts.ts";
import type { Session } from "./session.ts";

export interface WriteOptions extends S3Location {
  /** Default "replace", so that a retry or a backfill ends with the same objects. */
  ifExists?: IfExists;
  contentType?: string;
  metadata?: Record<string, string>;
  /** In bytes. Default 5 MiB, or what a large file needs. A stream may have 10,000 parts. */
  partSize?: number;
}

export interface Upload extends WriteOptions {
  file: string | TableFile<unknown>;
}

export interface Write extends WriteOptions {
  body: string | Uint8Array | AsyncIterable<string | Uint8Array>;
}

const PARTS_IN_FLIGHT = 4;

export async function upload(session: Session, { file, ...options }: Upload): Promise<S3Object> {
  const path = typeof file === "string" ? file : file?.path;
  const unreadable = (error: unknown): never => {
    throw refusal(
      "s3/file-unreadable",
      `The file "${path}" cannot be read (${(error as NodeJS.ErrnoException).code}).`,
      "Check the path. A file from another task must be on storage that the workers share.",
      error,
    );
  };
  const handle = await open(path).catch(unreadable);
  try {
    const before = await handle.stat();
    if (before.isDirectory()) unreadable({ code: "EISDIR" });
    async function* body(): AsyncGenerator<Uint8Array> {
      yield* handle.createReadStream({ autoClose: false, highWaterMark: MIB });
      const after = await handle.stat();
      const isSame = after.size === before.size && after.mtimeMs === before.mtimeMs;
      if (before.isFile() && !isSame) throw fileChanged(path);
    }
    return await write(session, { ...options, body: body() }, before.size);
  } finally {
    await handle.close();
  }
}

function fileChanged(path: string): MillraceError {
  return new MillraceError({
    code: "s3/file-changed",
    message: `The file "${path}" changed while it was being uploaded, so nothing was stored.`,
    remedy: "Upload it once its writer has finished.",
    retryable: true,
  });
}

export async function write(
  session: Session,
  options: Write,
  knownSize?: number,
): Promise<S3Object> {
  const { body } = options;
  const isWhole = typeof body === "string" || body instanceof Uint8Array;
  const stream = body instanceof Readable ? body : undefined;
  // The stream may fail before the upload gets to read it, and is then heard when it does.
  stream?.on("error", () => {});
  const stop = new AbortController();
  const { abortSignal } = session.untilCancelled;
  const cancel = (): void => stop.abort(abortSignal.reason);
  abortSignal.addEventListener("abort", cancel);
  if (stream) addAbortSignal(stop.signal, stream);
  try {
    abortSignal.throwIfAborted();
    const partSize = partSizeFor(
      options.partSize ?? 5 * MIB,
      isWhole ? Buffer.byteLength(body) : knownSize,
    );
    if (!isWhole && typeof body?.[Symbol.asyncIterator] !== "function") throw notBytes();
    const { Upload } = await import("@aws-sdk/lib-storage");
    const counted = { size: 0 };
    await commit(session, options, async ({ IfNoneMatch, Metadata }) => {
      const chunks = isWhole ? Readable.from([body]) : body;
      const bytes = bytesOf(chunks, partSize * MAX_PARTS, counted, stop.signal);
      const params = {
        Bucket: options.bucket,
        Key: options.key,
        Body: Readable.from(bytes, { highWaterMark: 1 }).on("error", () => {}),
        ContentType: options.contentType,
        Metadata: { ...options.metadata, ...Metadata },
        IfNoneMatch,
      };
      const client = stoppable(session, options, stop);
      try {
        await new Upload({ client, params, partSize, queueSize: PARTS_IN_FLIGHT }).done();
      } catch (error) {
        // The first failure stops the other parts, whose errors then say nothing.
        throw stop.signal.aborted ? stop.signal.reason : error;
      }
    });
    return objectAt(options, counted.size);
  } finally {
    abortSignal.removeEventListener("abort", cancel);
    stop.abort();
  }
}

/**
 * `Upload` gives its requests no signal, and its own `abort` returns before the parts are removed.
 * Through this client its requests fail instead, and it tidies up before it reports that.
 */
function stoppable(session: Session, target: S3Location, stop: AbortController): S3Client {
  const { client, sdk } = session;
  const send = async (command: Parameters<S3Client["send"]>[0]): Promise<unknown> => {
    if (command instanceof sdk.AbortMultipartUploadCommand) {
      return abortMultipart(session, target, command.input.UploadId);
    }
    stop.signal.throwIfAborted();
    // Cutting this request short would lose the id that is needed to abort the upload.
    const isStart = command instanceof sdk.CreateMultipartUploadCommand;
    try {
      return await client.send(
        command,
        isStart ? session.untilCleanedUp : { abortSignal: stop.signal },
      );
    } catch (error) {
      stop.abort(error);
      throw error;
    }
  };
  return { config: client.config, send } as S3Client;
}

/** The source as bytes. It ends on `signal` even while the source has nothing to give. */
async function* bytesOf(
  source: AsyncIterable<unknown>,
  maxSize: number,
  counted: { size: number },
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  try {
    for (;;) {
      const { done, value } = await nextChunk(chunks, signal);
      if (done) return;
      if (typeof value !== "string" && !(value instanceof Uint8Array)) throw notBytes();
      // A copy, since the chunk is held until its part is full and a source may reuse its buffer.
      const bytes = Buffer.from(value);
      counted.size += bytes.length;
      if (counted.size > maxSize) throw tooManyParts(maxSize);
      yield bytes;
    }
  } finally {
    // Not awaited: a source that is stuck would never answer.
    Promise.resolve(chunks.return?.()).catch(() => {});
  }
}

async function nextChunk(
  chunks: AsyncIterator<unknown>,
  signal: AbortSignal,
): Promise<IteratorResult<unknown>> {
  signal.throwIfAborted();
  let onAbort = (): void => {};
  try {
    return await new Promise((resolve, reject) => {
      onAbort = () => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
      chunks.next().then(resolve, (error: unknown) => reject(sourceFailed(error)));
    });
  } finally {
    signal.removeEventListener("abort", onAbort);
  }
}

function sourceFailed(error: unknown): MillraceError {
  if (MillraceError.is(error)) return error;
  return new MillraceError({
    code: "s3/source-failed",
    message: `The data to upload could not be read, so nothing was stored: ${String(error)}`,
    remedy: "Mend the source that the cause points to, then run the task again.",
    retryable: true,
    cause: error,
  });
}

function notBytes(): MillraceError {
  return refusal(
    "s3/invalid-body",
    "The body is not text, bytes or a stream of those.",
    "Serialise it first, such as with JSON.stringify.",
  );
}

function tooManyParts(maxSize: number): MillraceError {
  return refusal(
    "s3/too-many-parts",
    `The stream is longer than the ${Math.floor(maxSize / MIB)} MiB that ${MAX_PARTS} parts hold.`,
    "Raise partSize.",
  );
}
