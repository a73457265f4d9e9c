/** Stands for a hole in text that is being scanned. Literal text never holds this character. */
export const HOLE = "\0";

export interface Hole {
  /** How errors name the hole, such as `{{ ds }} on line 3`. */
  readonly label: string;
}

export interface TextHole extends Hole {
  readonly text: string;
}

/** Rendered text before its holes are filled: strings are the author's, the rest is data. */
export type Pieces<H extends Hole> = readonly (string | H)[];

export function markHoles<H extends Hole>(pieces: Pieces<H>): { text: string; holes: H[] } {
  return {
    text: pieces.map((piece) => (typeof piece === "string" ? piece : HOLE)).join(""),
    holes: pieces.filter((piece) => typeof piece !== "string"),
  };
}

export function countHoles(text: string): number {
  return text.split(HOLE).length - 1;
}

/** What a sticky pattern matches at a position, or "". */
export function matchAt(pattern: RegExp, text: string, position: number): string {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0] ?? "";
}
