import { countHoles, HOLE, matchAt } from "../pieces.ts";
import { badSyntax, located } from "./errors.ts";
import type { Literal } from "./syntax.ts";

export type Token =
  | { kind: "word" | "symbol"; text: string }
  | { kind: "literal"; text: string; value: Literal }
  | { kind: "given"; text: string; index: number };

export interface Tag {
  readonly kind: "output" | "block";
  readonly tokens: readonly Token[];
  readonly label: string;
}

// `${#list[@]}` is the shell's, so a brace after a dollar sign opens no comment.
const OPENING = /\{\{[-+]?|\{%[-+]?|(?<!\$)\{#-?/g;
const RAW_START = /\s*raw\s*-?%\}/y;
const RAW_END = /\{%[-+]?\s*endraw\s*-?%\}/g;
const COMMENT_END = /-?#\}/g;
const OUTPUT_END = /-?\}\}/y;
const BLOCK_END = /[-+]?%\}/y;
const SPACE = /\s+/y;
/** Built on first use, since that is slow. */
let wordPattern: RegExp | undefined;
const INTEGER = /\d+/y;
const NUMBER = /\d+(?:_\d+)*(?:\.\d+)?(?:e[-+]?\d+)?/iy;
const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy;
const SYMBOL = /\*\*|\/\/|[=!<>]=|[-+*/%~|.,:=<>()[\]{}]/y;
const ESCAPES = new Map(
  Object.entries({ n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' }),
);
const LABEL_LENGTH = 80;

/** Cuts a template into literal text and tags. `file` is named in errors. */
export function lex(source: string, file?: string): (string | Tag)[] {
  return new Lexer(source, file).run();
}

class Lexer {
  readonly #source: string;
  readonly #file: string | undefined;
  readonly #chunks: (string | Tag)[] = [];
  #position = 0;
  #holes = 0;
  #line = 1;
  #lineCountedTo = 0;

  constructor(source: string, file: string | undefined) {
    this.#source = source;
    this.#file = file;
  }

  run(): (string | Tag)[] {
    while (this.#textUntil(OPENING)) {
      const start = this.#position;
      const opening = this.#take(OPENING);
      try {
        if (opening.startsWith("{#")) this.#comment();
        else if (opening.startsWith("{%") && this.#close(RAW_START)) this.#raw();
        else {
          const kind = opening.startsWith("{{") ? "output" : "block";
          const tokens = this.#tokens(kind);
          const text = this.#source.slice(start, this.#position);
          this.#chunks.push({ kind, tokens, label: this.#label(text, start) });
        }
      } catch (error) {
        const [text = ""] = this.#source.slice(start).split("\n", 1);
        throw located(error, this.#label(text, start));
      }
    }
    return this.#chunks;
  }

  /** Emits the text before the next match, and tells whether there is one. */
  #textUntil(pattern: RegExp): boolean {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.#source);
    const end = match?.index ?? this.#source.length;
    const text = this.#source.slice(this.#position, end);
    let offset = this.#position;
    for (const [index, part] of (match?.[0][2] === "-" ? text.trimEnd() : text)
      .split(HOLE)
      .entries()) {
      if (index > 0) {
        const given = this.#given();
        const label = this.#label(`\${…} number ${this.#holes}`, offset++);
        this.#chunks.push({ kind: "output", tokens: [given], label });
      }
      if (part) this.#chunks.push(part);
      offset += part.length;
    }
    this.#position = end;
    return match !== null;
  }

  #comment(): void {
    COMMENT_END.lastIndex = this.#position;
    const end = COMMENT_END.exec(this.#source)?.index;
    if (end === undefined) throw badSyntax("The comment is never closed with #}.");
    this.#holes += countHoles(this.#source.slice(this.#position, end));
    this.#position = end;
    this.#close(COMMENT_END);
  }

  #raw(): void {
    if (!this.#textUntil(RAW_END)) throw badSyntax("There is no {% endraw %}.");
    this.#close(RAW_END);
  }

  #tokens(kind: Tag["kind"]): Token[] {
    const tokens: Token[] = [];
    let braces = 0;
    for (;;) {
      this.#take(SPACE);
      if (braces <= 0 && this.#close(kind === "output" ? OUTPUT_END : BLOCK_END)) return tokens;
      if (this.#position === this.#source.length) {
        throw badSyntax(`The tag is never closed with ${kind === "output" ? "}}" : "%}"}.`);
      }
      const token = this.#token(tokens.at(-1)?.text === ".");
      if (token.text === "{") braces++;
      if (token.text === "}") braces--;
      tokens.push(token);
    }
  }

  #token(afterDot: boolean): Token {
    const next = this.#source.charAt(this.#position);
    if (next === HOLE) {
      this.#position++;
      return this.#given();
    }
    const word = this.#take((wordPattern ??= /[\p{L}_][\p{L}\p{N}_]*/uy));
    if (word) return { kind: "word", text: word };
    const number = this.#take(afterDot ? INTEGER : NUMBER).replaceAll("_", "");
    if (number) {
      const value = /[.e]/i.test(number) ? Number(number) : BigInt(number);
      return { kind: "literal", text: number, value };
    }
    const string = this.#take(STRING);
    if (string) return { kind: "literal", text: string, value: unquote(string) };
    const symbol = this.#take(SYMBOL);
    if (symbol) return { kind: "symbol", text: symbol };
    throw badSyntax(/['"]/.test(next) ? "A string is never closed." : `"${next}" is unexpected.`);
  }

  #given(): Token {
    return { kind: "given", text: "${…}", index: this.#holes++ };
  }

  #take(pattern: RegExp): string {
    const text = matchAt(pattern, this.#source, this.#position);
    this.#position += text.length;
    return text;
  }

  /** Takes the end of a tag, and the space that a minus sign in it asks to drop. */
  #close(pattern: RegExp): boolean {
    const text = this.#take(pattern);
    if (text.at(-3) === "-") this.#take(SPACE);
    return text !== "";
  }

  #label(text: string, offset: number): string {
    for (; this.#lineCountedTo < offset; this.#lineCountedTo++) {
      if (this.#source[this.#lineCountedTo] === "\n") this.#line++;
    }
    const flat = text.trim().replace(/\s+/g, " ").replaceAll(HOLE, "${…}");
    const shown = flat.length > LABEL_LENGTH ? `${flat.slice(0, LABEL_LENGTH)}…` : flat;
    return `${shown} (line ${this.#line} of ${this.#file ?? "the template"})`;
  }
}

function unquote(string: string): string {
  if (string.includes(HOLE)) {
    throw badSyntax("A ${…} stands inside a string.", "Join them instead: 'text' ~ ${value}.");
  }
  return string
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/gs, (escape, code: string) =>
      code.length > 1
        ? String.fromCharCode(Number.parseInt(code.slice(1), 16))
        : (ESCAPES.get(code) ?? escape),
    );
}
