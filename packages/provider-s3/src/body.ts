import { MillraceError, refusal } from "@millrace/core";
import { MAX_PARTS, MIB } from "./parts.ts";

/** The source as bytes. It ends on `signal` even while the source has nothing to give. */
export async function* bytesOf(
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

export function notBytes(): MillraceError {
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
