import { createHash, type Hash } from "node:crypto";

/** Works out an ETag: the MD5 of the bytes or, for an object in parts, the MD5 of their MD5s. */
export class EtagHash {
  readonly #partSize: number | undefined;
  readonly #parts: Buffer[] = [];
  #part: Hash = createHash("md5");
  #filled = 0;

  /** Without `partSize`, the object was written in one piece. */
  constructor(partSize?: number) {
    this.#partSize = partSize;
  }

  update(chunk: Uint8Array): void {
    const partSize = this.#partSize ?? Infinity;
    for (let rest = chunk; rest.length > 0; ) {
      if (this.#filled === partSize) {
        this.#parts.push(this.#part.digest());
        this.#part = createHash("md5");
        this.#filled = 0;
      }
      const taken = rest.subarray(0, partSize - this.#filled);
      this.#part.update(taken);
      this.#filled += taken.length;
      rest = rest.subarray(taken.length);
    }
  }

  digest(): string {
    if (this.#partSize === undefined) return this.#part.digest("hex");
    const parts = [...this.#parts, this.#part.digest()];
    return `${createHash("md5").update(Buffer.concat(parts)).digest("hex")}-${parts.length}`;
  }
}
