import { createMasker, type Masker } from "@millrace/core/engine";

/** Up to this many secrets share one masker, which also hides those that overlap each other. */
const FEW = 16;

/**
 * The secrets that one child process has seen and the store may not know. They are masked for as long
 * as it lives, because work that an ended try left behind can still print them.
 */
export class LearntSecrets {
  readonly #all = new Set<string>();
  #fresh: string[] = [];
  #groups: { readonly secrets: readonly string[]; readonly masker: Masker }[] = [];
  #length = 0;

  get count(): number {
    return this.#all.size;
  }

  /** This is the total length of the secrets, in characters. */
  get length(): number {
    return this.#length;
  }

  /** Returns true if the secret is new. */
  add(secret: string): boolean {
    if (this.#all.has(secret)) return false;
    this.#all.add(secret);
    this.#fresh.push(secret);
    this.#length += secret.length;
    return true;
  }

  /** Groups are merged as they reach equal sizes, so many secrets cost few maskers and little rebuilding. */
  maskers(): Masker[] {
    if (this.#fresh.length > 0) {
      let secrets = this.#fresh.splice(0);
      const isFew = this.count <= FEW;
      while ((this.#groups.at(-1)?.secrets.length ?? Infinity) <= (isFew ? FEW : secrets.length))
        secrets = [...(this.#groups.pop()?.secrets ?? []), ...secrets];
      this.#groups.push({ secrets, masker: createMasker(secrets) });
    }
    return this.#groups.map(({ masker }) => masker);
  }
}
