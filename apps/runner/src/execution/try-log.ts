import type { LogLevel } from "@millrace/core";
import {
  createMasker,
  formatBytes,
  type Json,
  limits,
  type Masker,
  type MaskingStream,
} from "@millrace/core/engine";
import type { KnownSecrets } from "../secrets/known-secrets.ts";
import type { LogLine } from "../store/queries/logs.ts";
import type { CallListeners, Stream } from "./child-process.ts";

/** What a line costs in the store beside its text, so that a flood of empty ones reaches the limit too. */
const LINE_OVERHEAD = 24;
const MAX_LINE_LENGTH = 64 * 1024;
const AT_LIMIT = `This log has reached the log size limit of ${formatBytes(limits.logBytes)}. The task goes on, and its further output is dropped.`;
const LEVELS = { stdout: "info", stderr: "warn" } as const;

/** Turns all that one call prints into masked lines, and masks whatever else of it is kept. */
export class TryLog {
  readonly #emit: (line: LogLine) => void;
  readonly #known: KnownSecrets;
  readonly #learnt = new Set<string>();
  #maskers: Masker[];
  readonly #streams = new Map<Stream, { filters: MaskingStream[]; partial: string }>();
  #bytes = 0;

  constructor(known: KnownSecrets, emit: (line: LogLine) => void) {
    this.#known = known;
    this.#emit = emit;
    this.#maskers = [known.masker];
  }

  get hasSecrets(): boolean {
    return this.#known.all.size + this.#learnt.size > 0;
  }

  /** Masks these too from now on. */
  learn(secrets: readonly string[]): void {
    const fresh = secrets.filter(
      (secret) => !this.#known.all.has(secret) && !this.#learnt.has(secret),
    );
    if (fresh.length === 0) return;
    for (const secret of fresh) this.#learnt.add(secret);
    for (const stream of this.#streams.keys()) this.#flushFilters(stream);
    this.#maskers = [createMasker(this.#learnt), this.#known.masker];
    for (const state of this.#streams.values())
      state.filters = this.#maskers.map((masker) => masker.stream());
  }

  readonly mask = (text: string): string =>
    this.#maskers.reduce((masked, masker) => masker.mask(masked), text);

  maskJson(json: Json): Json {
    return this.#maskers.reduce((masked, masker) => masker.maskJson(masked), json);
  }

  message(level: LogLevel, text: string): void {
    if (this.#bytes <= limits.logBytes)
      for (const line of this.mask(text).split("\n")) this.#add(level, line);
  }

  output(stream: Stream, chunk: string): void {
    if (this.#bytes > limits.logBytes) return;
    const state = this.#streams.get(stream) ?? {
      filters: this.#maskers.map((masker) => masker.stream()),
      partial: "",
    };
    this.#streams.set(stream, state);
    this.#addMasked(
      stream,
      state.filters.reduce((text, filter) => filter.write(text), chunk),
    );
  }

  end(): void {
    for (const [stream, state] of this.#streams) {
      this.#flushFilters(stream);
      if (state.partial !== "") this.#add(LEVELS[stream], state.partial);
    }
    this.#streams.clear();
  }

  #flushFilters(stream: Stream): void {
    const filters = this.#streams.get(stream)?.filters ?? [];
    this.#addMasked(
      stream,
      filters.reduce((text, filter) => filter.write(text) + filter.end(), ""),
    );
  }

  #addMasked(stream: Stream, text: string): void {
    const state = this.#streams.get(stream);
    if (!state) return;
    const lines = (state.partial + text).split("\n");
    state.partial = lines.at(-1) as string;
    if (state.partial.length < MAX_LINE_LENGTH) lines.pop();
    else state.partial = "";
    for (const line of lines) this.#add(LEVELS[stream], line);
  }

  #add(level: LogLevel, line: string): void {
    const text = line.endsWith("\r") ? line.slice(0, -1) : line;
    for (
      let from = 0;
      this.#bytes <= limits.logBytes && (from === 0 || from < text.length);
      from += MAX_LINE_LENGTH
    ) {
      const part = text.slice(from, from + MAX_LINE_LENGTH);
      this.#bytes += Buffer.byteLength(part) + LINE_OVERHEAD;
      this.#emit(
        this.#bytes <= limits.logBytes ? [Date.now(), level, part] : [Date.now(), "warn", AT_LIMIT],
      );
    }
  }
}

/** The listeners that feed a call's output into the log. */
export function listenersFor(log: TryLog): Pick<CallListeners, "text" | "record"> {
  return {
    text: (stream, text) => log.output(stream, text),
    record(record) {
      if (record[0] === "log") log.message(record[1], record[2]);
      else if (record[0] === "mask") log.learn([String(record[1])]);
    },
  };
}
