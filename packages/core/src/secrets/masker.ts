import type { Json } from "../json.ts";
import { Matcher } from "./matcher.ts";
import { SHORT_NUMBER_DIGITS } from "./names.ts";
import { spellingsOf } from "./spellings.ts";

export const MASK = "***";

/** Masks text that arrives in pieces. Each call returns what is now safe to show. */
export interface MaskingStream {
  write(chunk: string): string;
  end(): string;
}

export interface Masker {
  readonly mask: (text: string) => string;
  /** Masks strings, keys and numbers at any depth. */
  readonly maskJson: (json: Json) => Json;
  readonly stream: () => MaskingStream;
}

const NOTHING_TO_MASK: Masker = {
  mask: (text) => text,
  maskJson: (json) => json,
  stream: () => ({ write: (chunk) => chunk, end: () => "" }),
};

/**
 * Replaces each secret with `***`, also where it is escaped, URL-encoded or in base64. A short
 * number is left where it is only part of a longer one.
 */
export function createMasker(secrets: Iterable<string>): Masker {
  const needles = new Set([...new Set(secrets)].flatMap(spellingsOf));
  if (needles.size === 0) return NOTHING_TO_MASK;
  const matcher = new Matcher([...needles]);

  function mask(text: string): string {
    const stream = new SecretFilter(matcher);
    return stream.write(text) + stream.end();
  }

  function maskJson(json: Json): Json {
    if (typeof json === "string") return mask(json);
    if (typeof json === "number") return mask(String(json)) === String(json) ? json : MASK;
    if (json === null || typeof json === "boolean") return json;
    if (Array.isArray(json)) return json.map(maskJson);
    return Object.fromEntries(Object.entries(json).map(([k, v]) => [mask(k), maskJson(v)]));
  }

  return { mask, maskJson, stream: () => new SecretFilter(matcher) };
}

/** Positions count from the start of the stream. */
class SecretFilter implements MaskingStream {
  readonly #matcher: Matcher;
  #state = Matcher.start;
  /** Where `#held` starts. All before it was passed on or masked. */
  #released = 0;
  #held = "";
  /** In order, with overlapping ones merged. */
  readonly #matches: { start: number; end: number }[] = [];
  /** The text so far ends in this many digits. */
  #digits = 0;
  /** Those digits are a secret, unless another one follows. */
  #isNumberSecret = false;

  constructor(matcher: Matcher) {
    this.#matcher = matcher;
  }

  write(chunk: string): string {
    const matcher = this.#matcher;
    const offset = this.#released + this.#held.length;
    let state = this.#state;
    for (let index = 0; index < chunk.length; index++) {
      const unit = chunk.charCodeAt(index);
      if (unit >= 48 && unit <= 57) this.#digits++;
      else if (this.#digits > 0) this.#endNumber(offset + index);
      state = matcher.next(state, unit);
      const length = matcher.matchLength(state);
      const isShortNumber = length <= this.#digits && length <= SHORT_NUMBER_DIGITS;
      this.#isNumberSecret = isShortNumber && length > 0 && length === this.#digits;
      if (!isShortNumber) this.#record(offset + index + 1 - length, offset + index + 1);
    }
    this.#state = state;
    this.#held += chunk;
    const open = Math.max(matcher.openLength(state), this.#isNumberSecret ? this.#digits : 0);
    return this.#releaseUpTo(offset + chunk.length - open);
  }

  end(): string {
    const end = this.#released + this.#held.length;
    this.#state = Matcher.start;
    this.#endNumber(end);
    return this.#releaseUpTo(end);
  }

  #endNumber(end: number): void {
    if (this.#isNumberSecret) this.#record(end - this.#digits, end);
    this.#isNumberSecret = false;
    this.#digits = 0;
  }

  #record(start: number, end: number): void {
    const match = { start, end };
    while ((this.#matches.at(-1)?.end ?? 0) > match.start) {
      match.start = Math.min(match.start, this.#matches.pop()?.start ?? start);
    }
    this.#matches.push(match);
  }

  #releaseUpTo(limit: number): string {
    const base = this.#released;
    const undecided = this.#matches.findIndex(({ start }) => start >= limit);
    let position = base;
    let output = "";
    for (const { start, end } of this.#matches.splice(0, undecided < 0 ? Infinity : undecided)) {
      // A match that starts earlier only lengthens one whose mask has been written.
      if (start >= position) output += this.#held.slice(position - base, start - base) + MASK;
      position = end;
    }
    this.#released = Math.max(position, limit);
    output += this.#held.slice(position - base, this.#released - base);
    this.#held = this.#held.slice(this.#released - base);
    return output;
  }
}
