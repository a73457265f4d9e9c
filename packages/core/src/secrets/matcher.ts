const ROOT = 0;

/**
 * Finds any of many strings in one pass, whatever their number (the Aho-Corasick automaton). A state
 * stands for the longest end of the text so far that begins one of them, so a search can pause
 * between chunks. States live in typed arrays because a secret can be a whole key file.
 */
export class Matcher {
  static readonly start: number = ROOT;

  readonly #parent: Int32Array;
  readonly #code: Uint16Array;
  /** The state for the next shorter end of the text. */
  readonly #fallback: Int32Array;
  readonly #matchLength: Int32Array;
  readonly #openLength: Int32Array;
  /** A hash table of states, by parent and character. */
  readonly #children: Int32Array;

  constructor(needles: readonly string[]) {
    const capacity = needles.reduce((sum, needle) => sum + needle.length, 1);
    this.#parent = new Int32Array(capacity);
    this.#code = new Uint16Array(capacity);
    this.#fallback = new Int32Array(capacity);
    this.#matchLength = new Int32Array(capacity);
    this.#openLength = new Int32Array(capacity);
    this.#children = new Int32Array(2 ** Math.ceil(Math.log2(capacity * 2 + 1024)));

    // One depth at a time, so that each state's fallback is complete before the state is made.
    let count = 1;
    let growing = needles.map((needle) => ({ needle, state: ROOT }));
    for (let depth = 1; growing.length > 0; depth++) {
      for (const path of growing) {
        const code = path.needle.charCodeAt(depth - 1);
        const slot = this.#slot(path.state, code);
        path.state = this.#children[slot] ||= this.#add(count++, path.state, code);
        if (path.needle.length === depth) this.#matchLength[path.state] = depth;
        else this.#openLength[path.state] = depth;
      }
      growing = growing.filter(({ needle }) => needle.length > depth);
    }
  }

  next(state: number, code: number): number {
    for (let from = state; ; from = this.#fallback[from] ?? ROOT) {
      const child = this.#children[this.#slot(from, code)] ?? ROOT;
      if (child !== ROOT || from === ROOT) return child;
    }
  }

  /** The length of the longest string that ends here, or 0. */
  matchLength(state: number): number {
    return this.#matchLength[state] ?? 0;
  }

  /** How many of the last characters could be the start of a match that has not ended yet. */
  openLength(state: number): number {
    return this.#openLength[state] ?? 0;
  }

  #add(state: number, parent: number, code: number): number {
    const fallback = parent === ROOT ? ROOT : this.next(this.#fallback[parent] ?? ROOT, code);
    this.#parent[state] = parent;
    this.#code[state] = code;
    this.#fallback[state] = fallback;
    this.#matchLength[state] = this.matchLength(fallback);
    this.#openLength[state] = this.openLength(fallback);
    return state;
  }

  /** Where the child is, or else where it would go. */
  #slot(parent: number, code: number): number {
    const wrap = this.#children.length - 1;
    const hash = Math.imul(Math.imul(parent, 65_599) + code, 0x9e3779b1);
    for (let slot = (hash ^ (hash >>> 15)) & wrap; ; slot = (slot + 1) & wrap) {
      const child = this.#children[slot] ?? ROOT;
      if (child === ROOT || (this.#parent[child] === parent && this.#code[child] === code)) {
        return slot;
      }
    }
  }
}
