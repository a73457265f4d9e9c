import type { Readable } from "node:stream";
import type { MillraceError } from "@millrace/core";
import { networkError, timedOut } from "./errors.ts";

export interface TimeLimits {
  readonly timeoutMs: number;
  readonly deadlineMs: number;
}

/** Ends one try when the server falls silent, the deadline passes or the hook is cancelled. */
export class Watch {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #parent: AbortSignal;
  readonly #silence: NodeJS.Timeout;
  readonly #deadline: NodeJS.Timeout;
  readonly #abort = (): void => this.#controller.abort();
  #expired: MillraceError | undefined;

  constructor(label: string, { timeoutMs, deadlineMs }: TimeLimits, parent: AbortSignal) {
    const limit = (setting: "timeout" | "deadline", ms: number): NodeJS.Timeout =>
      setTimeout(() => {
        this.#expired ??= timedOut(label, setting, ms);
        this.#abort();
      }, ms);
    this.#silence = limit("timeout", timeoutMs);
    this.#deadline = limit("deadline", deadlineMs);
    this.#parent = parent;
    parent.addEventListener("abort", this.#abort);
  }

  explain(error: unknown, label: string): MillraceError {
    return this.#expired ?? networkError(label, error);
  }

  async *read(body: Readable, label: string): AsyncGenerator<Buffer> {
    try {
      this.#silence.refresh();
      for await (const chunk of body) {
        this.#silence.refresh();
        yield chunk as Buffer;
      }
      // A body without a stated length ends in the same way when we hang up as when it is whole.
      this.signal.throwIfAborted();
    } catch (error) {
      throw this.explain(error, label);
    }
  }

  end(): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#deadline);
    this.#parent.removeEventListener("abort", this.#abort);
  }
}
