import type { Readable } from "node:stream";
import { refusal } from "../errors.ts";
import { formatBytes } from "../limits.ts";

/** Where a program's output goes: to the task's log, into the result, or to a function by line. */
export type OutputTarget = "log" | "capture" | ((line: string) => void);

interface ReaderOptions {
  readonly target: OutputTarget;
  readonly family: string;
  log(this: void, line: string): void;
  fail(error: unknown): void;
}

/** A secret that was cut cannot be masked, so only a line that seems endless is cut. */
const MAX_LINE_LENGTH = 1024 * 1024;
const MAX_CAPTURED_BYTES = 64 * 1024 * 1024;

/** Sends one stream of a program's output to its target, and remembers the last line. */
export class OutputReader {
  /** This is the output that was captured. */
  text = "";
  /** The last line that is not blank, or undefined if that was cut. */
  lastLine: string | undefined = "";
  readonly #options: ReaderOptions;
  #capturedBytes = 0;
  #pending = "";
  #inCutLine = false;
  #hasFailed = false;

  constructor(stream: Readable, options: ReaderOptions) {
    this.#options = options;
    stream.setEncoding("utf8").on("data", (chunk: string) => this.#guard(() => this.#write(chunk)));
  }

  /** Passes on a last line that has no line end. */
  flush(): void {
    if (this.#pending) this.#guard(() => this.#endLine());
  }

  #guard(work: () => void): void {
    try {
      if (!this.#hasFailed) work();
    } catch (error) {
      this.#hasFailed = true;
      this.#options.fail(error);
    }
  }

  #write(chunk: string): void {
    if (this.#options.target === "capture") this.#capture(chunk);
    for (const [index, text] of chunk.split("\n").entries()) {
      if (index > 0) {
        this.#endLine();
        this.#inCutLine = false;
      }
      if (this.#pending.length > MAX_LINE_LENGTH && text) {
        this.#inCutLine = true;
        this.#endLine();
      }
      this.#pending += text;
    }
  }

  #capture(chunk: string): void {
    this.#capturedBytes += Buffer.byteLength(chunk);
    if (this.#capturedBytes > MAX_CAPTURED_BYTES) {
      throw refusal(
        `${this.#options.family}/output-too-large`,
        `The command printed more than the ${formatBytes(MAX_CAPTURED_BYTES)} that can be captured.`,
        "Have it write to a file, or read its output by line with a function.",
      );
    }
    this.text += chunk;
  }

  #endLine(): void {
    const { target, log } = this.#options;
    const line = this.#pending.endsWith("\r") ? this.#pending.slice(0, -1) : this.#pending;
    this.#pending = "";
    if (line.trim()) this.lastLine = this.#inCutLine ? undefined : line;
    if (target === "log") log(line);
    else if (target !== "capture") target(line);
  }
}
