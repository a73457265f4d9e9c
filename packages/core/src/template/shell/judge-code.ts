// Follows each hole through variables, pipes, substitutions and files to a program that would run it.
import { type Code, findCode, programName } from "./find-code.ts";
import {
  type Command,
  commandStart,
  type Findings,
  ownHoles,
  type Place,
  unquoted,
  type Word,
} from "./findings.ts";
import type { Hazard } from "./hazards.ts";
import { FILTER } from "./programs.ts";

/** A shell reads back what `printf %q` or `${name@Q}` wrote as one word. */
const READS_QUOTED: readonly Hazard[] = ["code", "innerShell", "ssh"];

export function judgeCode(findings: Findings): void {
  const valueOf = (word: Word): string => {
    const name = /^\$\{?(\w+)\}?$/.exec(unquoted(word))?.[1];
    const assigned = name && findings.assigned(name).at(-1);
    return assigned ? unquoted(assigned).replace(/^\w+=/, "") : unquoted(word);
  };
  for (const command of findings.commands) {
    const { words } = command;
    const start = commandStart(words);
    const codes: Code[] = /^(eval|trap)$/.test(unquoted(words[start]))
      ? [{ hazard: "code", words: [...words.keys()].slice(start + 1) }]
      : findCode(words, valueOf);
    for (const code of codes) {
      const trace = new Trace(findings, READS_QUOTED.includes(code.hazard));
      for (const at of code.words) trace.word(words[at]);
      if (code.file !== undefined) trace.file(words[code.file]);
      if (code.isInput) trace.input(command);
      for (const place of trace.holes) {
        // Dropping the quotes of a here-document would only lead to this error.
        if (!place.hazard || place.hazard === "quotedDocument") place.hazard = code.hazard;
      }
    }
  }
}

/** Collects the holes whose values become part of some text. */
class Trace {
  readonly holes: Place[] = [];
  readonly #findings: Findings;
  readonly #allowsQuoted: boolean;
  readonly #seen = new Set<Word | Command>();

  constructor(findings: Findings, allowsQuoted: boolean) {
    this.#findings = findings;
    this.#allowsQuoted = allowsQuoted;
  }

  word(word: Word | undefined): void {
    if (!word || !this.#isNew(word)) return;
    this.holes.push(...ownHoles(word));
    for (const { name, isQuoted } of word.variables) {
      if (isQuoted && this.#allowsQuoted) continue;
      for (const assigned of this.#findings.assigned(name)) this.word(assigned);
      for (const reader of this.#findings.readers(name))
        if (this.#isNew(reader)) this.input(reader);
    }
    if (!word.text.startsWith("<(")) for (const command of word.commands) this.#output(command);
  }

  /** Follows what the file that this word names holds, and not its name. */
  file(word: Word | undefined): void {
    if (!word) return;
    const writers = word.text.startsWith("<(") ? word.commands : this.#findings.writers(word);
    for (const command of writers) this.#output(command, true);
  }

  input({ texts, files, piped }: Command): void {
    for (const text of texts) this.word(text);
    for (const file of files) this.file(file);
    for (const command of piped) this.#output(command);
  }

  #output(command: Command, isFile = false): void {
    if ((command.isRedirected && !isFile) || !this.#isNew(command)) return;
    const [program, ...args] = command.words.slice(commandStart(command.words));
    const name = programName(unquoted(program));
    if (name === "echo") for (const word of args) this.word(word);
    if (name === "printf" && !this.#isSafeFormat(unquoted(args[0])))
      for (const word of args) this.word(word);
    if (FILTER.test(name)) this.input(command);
    if (name === "cat") for (const word of args) this.file(word);
  }

  #isSafeFormat(format: string): boolean {
    const unsafe = this.#allowsQuoted ? /%[-+#\d.]*[^-+#\d.difq]/ : /%[-+#\d.]*[^-+#\d.dif]/;
    return format.includes("%") && !unsafe.test(format.replaceAll("%%", ""));
  }

  #isNew(part: Word | Command): boolean {
    return this.#seen.size < this.#seen.add(part).size;
  }
}
