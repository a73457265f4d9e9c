import type { Readable } from "node:stream";

/** A secret that was cut cannot be masked, so only a line that seems endless is cut. */
const MAX_LINE_LENGTH = 1024 * 1024;

/** Passes on a program's output line by line, and remembers the last one that is not blank. */
export class OutputLines {
  last = "";
  /** Whether `last` is only a piece of a line. */
  lastWasCut = false;
  readonly #emit: (line: string) => void;
  #pending = "";
  #inCutLine = false;

  constructor(stream: Readable, emit: (line: string) => void) {
    this.#emit = emit;
    stream.setEncoding("utf8").on("data", (chunk: string) => this.#write(chunk));
  }

  /** Passes on a last line that has no line end. */
  flush(): void {
    if (this.#pending) this.#endLine();
  }

  #write(chunk: string): void {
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

  #endLine(): void {
    const line = this.#pending.endsWith("\r") ? this.#pending.slice(0, -1) : this.#pending;
    this.#pending = "";
    if (line.trim()) [this.last, this.lastWasCut] = [line, this.#inCutLine];
    this.#emit(line);
  }
}
