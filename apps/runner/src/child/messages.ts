// What passes between the runner and one of its child processes.
import type { LogLevel } from "@millrace/core";
import type { AttemptQueries, ErrorRecord, Json } from "@millrace/core/engine";

export type Settled = { readonly value: unknown } | { readonly error: ErrorRecord };

export type ToChild =
  | { readonly kind: "call"; readonly command: string; readonly input: unknown }
  | { readonly kind: "stop"; readonly reason: ErrorRecord }
  | ({ readonly kind: "answer"; readonly id: number } & Settled);

export type ToParent =
  | { readonly kind: "ready" }
  /** The DAG's file is imported, and the try's own time starts. */
  | { readonly kind: "began" }
  /** Proves that the event loop still turns, so that tidying up is worth waiting for. */
  | { readonly kind: "stopping" }
  | { readonly kind: "rendered"; readonly options: Json }
  | {
      readonly kind: "query";
      readonly id: number;
      readonly name: keyof AttemptQueries;
      readonly args: unknown[];
    }
  | ({ readonly kind: "done"; readonly mustRecycle: boolean } & Settled);

/**
 * These travel inside stdout and stderr, each on a line after the child's own marker, because a
 * message could overtake the output that it belongs between.
 */
export type Inband =
  readonly ["log", LogLevel, string] | readonly ["mask", string] | readonly ["end"];
