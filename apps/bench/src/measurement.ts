import type { Options } from "./options.ts";

export type Target = { readonly atMost: number } | { readonly atLeast: number };

export interface Figure {
  readonly label: string;
  readonly value: number;
  readonly unit: string;
  /** Without one, the figure is only reported. */
  readonly target?: Target;
}

export interface Context {
  readonly options: Options;
  /** A full size, shrunk by `--scale`, but not below `least`. */
  readonly sized: (full: number, least?: number) => number;
  /** Progress, on stderr. */
  readonly say: (text: string) => void;
  /** Runs when the measurement ends, however it ends, last one first. */
  readonly defer: (cleanUp: () => unknown) => void;
}

export interface Measurement {
  readonly name: string;
  readonly summary: string;
  /** "quick" runs by default, "long" also with `--all`, and "named" only by its name. */
  readonly kind: "quick" | "long" | "named";
  /** Throws unless the work was really done. */
  run(context: Context): Promise<Figure[]>;
}

/** Thrown when something is not installed. The message says how to get it. */
export class Skipped extends Error {}
