// What the runner sends to a child process, and the limits that both sides keep to. docs/runtimes.md
// describes it for other languages. The schemas of what a child sends are in messages.ts.
import type { ErrorRecord } from "@millrace/core/engine";

/** Raise it with any change that an existing child could not follow. */
export const PROTOCOL_VERSION = 1;

/** The socket on which messages travel both ways, each as one line of JSON. */
export const SOCKET_FD = 3;

export const protocolLimits = {
  messageBytes: 32 * 1024 * 1024,
  /** An expansion's items take more room once they are escaped as JSON. */
  expansionBytes: 160 * 1024 * 1024,
  recordLength: 1024 * 1024,
  unansweredQueries: 32,
  /** One call may add at most this many secrets, with at most this many characters in all. */
  masks: 10_000,
  masksLength: 1024 * 1024,
} as const;

export type ToChild =
  | { readonly kind: "hello"; readonly protocol: number; readonly marker: string }
  | { readonly kind: "call"; readonly command: string; readonly input: unknown }
  | { readonly kind: "stop"; readonly reason: ErrorRecord }
  | { readonly kind: "answer"; readonly id: number; readonly value: unknown }
  | { readonly kind: "answer"; readonly id: number; readonly error: ErrorRecord };

const NEWLINE = 0x0a;

/** Cuts a stream of bytes into lines. */
export class LineReader {
  #parts: Buffer[] = [];
  #heldBytes = 0;

  /** The size of the line that has not ended yet. */
  get heldBytes(): number {
    return this.#heldBytes;
  }

  *read(chunk: Buffer): Generator<string> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const line =
        this.#parts.length > 0
          ? Buffer.concat([...this.#parts, chunk.subarray(start, end)]).toString()
          : chunk.toString("utf8", start, end);
      this.#parts = [];
      this.#heldBytes = 0;
      start = end + 1;
      yield line;
    }
    if (start === chunk.length) return;
    this.#parts.push(chunk.subarray(start));
    this.#heldBytes += chunk.length - start;
  }
}
