export type Quoting = "bare" | "double" | "single" | "ansi";

/** The places where quoting cannot protect a value. */
export const hazards = {
  arithmetic: {
    where: "in arithmetic or an array subscript",
    remedy:
      "Calculate in the template, as in {{ params.n + 1 }}, compare with [ … -eq … ], or assign the value to a variable first.",
  },
  // A name may carry a subscript, which bash evaluates.
  name: {
    where: "in the name of a variable",
    remedy: "Write the name out, and put the hole after =.",
  },
  array: { where: "as the whole text of an array", remedy: "Write the parentheses out: name=(…)." },
  code: {
    where: "in the code given to eval or trap",
    remedy: "Assign the value to a variable first, and name that in single quotes.",
  },
  innerShell: {
    where: "in the script of another shell",
    remedy: "Pass it as an argument: bash -c 'echo \"$1\"' bash {{ value }}.",
  },
  format: { where: "in the format of printf", remedy: "Write printf '%s' and the hole after it." },
  descriptor: { where: "after >& or <&", remedy: "Write > and the hole, then 2>&1." },
  delimiter: {
    where: "in the delimiter of a here-document",
    remedy: "Use a fixed word, such as EOF.",
  },
  quotedDocument: {
    where: "in a quoted here-document",
    remedy: "Drop the quotes around the delimiter, and escape each $ and backtick that is text.",
  },
  dollar: {
    where: "right after a $",
    remedy: "Drop the $, or put it in single quotes if it is text.",
  },
  backslash: { where: "right after a backslash", remedy: "Drop the backslash, or double it." },
  nestedQuotes: { where: 'in single quotes inside "${…}"', remedy: "Drop the single quotes." },
} as const;
export type Hazard = keyof typeof hazards;

export const ASSIGNMENT = /^([a-z_]\w*)(?:\[.*\])?\+?=/is;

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
}

/** What a scan learns about a script's holes, and about the variables that carry them on. */
export class Findings {
  readonly places: Place[] = [];
  depth = 0;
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

/** The holes whose values become part of the word, unlike those passed to a command inside it. */
export function ownHoles(word: Word): Place[] {
  return word.holes.filter((place) => place.depth === word.depth);
}

/** Leaves out `${#name}` and `$(command $name)`, which do not yield the variable's value. */
function namesIn(text: string): string[] {
  return text.replace(/\$\{#\w+|\$\([^()]*\)|`[^`]*`/g, " ").match(/[a-z_]\w*/gi) ?? [];
}
