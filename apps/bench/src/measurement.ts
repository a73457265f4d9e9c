import type { Options } from "./options.ts";

export type Target = { readonly atMost: number } | { readonly atLeast: number };

export const PEERS = ["airflow", "temporal"] as const;

type Peer = (typeof PEERS)[number];
type PeerKey = "hop" | "fan-out" | "trigger" | "dags-test" | "first-start" | "idle-memory";

export interface Figure {
  readonly label: string;
  readonly value: number;
  readonly unit: string;
  /** Without one, the figure is only reported. */
  readonly target?: Target;
  /**
   * How many times better it must be than each peer's figure with this key. `target` is then that
   * ratio worked out for a two-core machine, and stands in while no peer is measured.
   */
  readonly versus?: { readonly key: PeerKey } & Partial<Record<Peer, number>>;
  /** On a peer's figure. */
  readonly key?: PeerKey;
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
