import type { Hazard } from "./hazards.ts";

export type Quoting = "bare" | "double" | "single" | "ansi";

export const ASSIGNMENT = /^([a-z_]\w*)(?:\[.*\])?\+?=/is;
const PREFIX = /^(?:if|then|elif|else|while|until|do|time|coproc|command|builtin|-p|--|[!{])$/;

/** Where one hole stands in a script. */
export interface Place {
  readonly quoting: Quoting;
  /** How many command substitutions lie around it. */
  readonly depth: number;
  hazard?: Hazard;
}

export interface Word {
  /** As written, with its quotes. */
  readonly text: string;
  readonly holes: readonly Place[];
  readonly depth: number;
  /** It expands these variables and commands itself, and not inside a command. */
  readonly variables: readonly Expansion[];
  readonly commands: readonly Command[];
}

interface Expansion {
  readonly name: string;
  /** It is written `${name@Q}`. */
  readonly isQuoted: boolean;
  readonly depth: number;
}

/** One simple command. Its input is made of `texts`, the content of `files`, and the output of `piped`. */
export interface Command {
  readonly words: Word[];
  readonly depth: number;
  readonly texts: Word[];
  readonly files: Word[];
  readonly piped: readonly Command[];
  /** Its output goes into a file. */
  isRedirected: boolean;
}

/** What a scan learns about a script's holes, and about the variables that carry them on. */
export class Findings {
  readonly places: Place[] = [];
  readonly commands: Command[] = [];
  depth = 0;
  /** The function whose body is being read, or "" outside any. */
  scope = "";
  readonly functions = new Set<string>();
  readonly #readers = new Map<string, Command[]>();
  readonly #expansions: Expansion[] = [];
  readonly #writers = new Map<string, Command[]>();
  readonly #assignments = new Map<string, Word[]>();
  readonly #evaluated = new Set<string>();

  get count(): number {
    return this.places.length;
  }

  add(quoting: Quoting): void {
    this.places.push({ quoting, depth: this.depth });
  }

  since(count: number): Place[] {
    return this.places.slice(count);
  }

  expands(written: string, isQuoted: boolean): void {
    // Each function has arguments of its own.
    const name = /^[\d@*]/.test(written) ? `${this.scope}:${written}` : written;
    this.#expansions.push({ name, isQuoted, depth: this.depth });
  }

  /** Makes a word of all that `scan` finds, and of the text that it returns. */
  word(scan: () => string): Word {
    const { depth, count } = this;
    const [expansions, commands] = [this.#expansions.length, this.commands.length];
    return {
      text: scan(),
      depth,
      holes: this.since(count),
      variables: this.#expansions.slice(expansions).filter((each) => each.depth === depth),
      commands: this.commands.slice(commands).filter((each) => each.depth === depth + 1),
    };
  }

  writes(file: Word, commands: readonly Command[]): void {
    this.#writers.set(pathOf(file), [...this.writers(file), ...commands]);
  }

  writers(file: Word): readonly Command[] {
    return this.#writers.get(pathOf(file)) ?? [];
  }

  passes(scope: string, args: readonly Word[]): void {
    for (const [index, word] of args.entries())
      for (const name of [index + 1, "@", "*"]) this.assigns(`${scope}:${name}`, word);
  }

  /** Notes that the command sets this variable from its input. */
  reads(name: string, command: Command): void {
    this.#readers.set(name, [...this.readers(name), command]);
  }

  readers(name: string): readonly Command[] {
    return this.#readers.get(name) ?? [];
  }

  assigned(name: string): readonly Word[] {
    return this.#assignments.get(name) ?? [];
  }

  forbid(places: readonly Place[], hazard: Hazard): void {
    for (const place of places) place.hazard ??= hazard;
  }

  assigns(name: string, word: Word): void {
    const words = this.#assignments.get(name) ?? [];
    words.push(word);
    this.#assignments.set(name, words);
  }

  /** Notes that bash evaluates the variables named in this text as arithmetic. */
  evaluates(text: string): void {
    for (const name of namesIn(text)) this.#evaluated.add(name);
  }

  /** The holes that reach arithmetic through a variable, each with that variable's name. */
  evaluatedHoles(): Map<Place, string> {
    const found = new Map<Place, string>();
    const names = new Set(this.#evaluated);
    for (const name of names) {
      for (const word of this.#assignments.get(name) ?? []) {
        for (const place of ownHoles(word)) found.set(place, name);
        for (const source of namesIn(word.text)) names.add(source);
      }
    }
    return found;
  }
}

export function unquoted(word: Word | undefined): string {
  return word?.text.replace(/['"\\]/g, "") ?? "";
}

function pathOf(file: Word): string {
  return unquoted(file).replace(/^(--file=|\.\/)/, "");
}

export function commandStart(words: readonly Word[]): number {
  const start = words.findIndex(({ text }) => !PREFIX.test(text) && !ASSIGNMENT.test(text));
  return start === -1 ? words.length : start;
}

/** The holes whose values become part of the word, unlike those passed to a command inside it. */
export function ownHoles(word: Word): Place[] {
  return word.holes.filter((place) => place.depth === word.depth);
}

/** Leaves out `${#name}` and `$(command $name)`, which do not yield the variable's value. */
function namesIn(text: string): string[] {
  return text.replace(/\$\{#\w+|\$\([^()]*\)|`[^`]*`/g, " ").match(/[a-z_]\w*/gi) ?? [];
}
