import { brand } from "../brand.ts";

/** Names a value of the DAG's state, and its type. `stateKey` makes one. */
export interface TypedKey<T> {
  readonly [brand]: { stored: (value: T) => T };
  readonly name: string;
}

/** Values that a DAG keeps from one run to the next, such as a cursor. */
export interface DagState {
  /** The value that this run began with, or undefined. It is the same on every try and after a clear. */
  get<T = unknown>(key: string | TypedKey<T>): Promise<T | undefined>;
  /** Takes effect when the whole run succeeds, and is seen by the next run. Undefined unsets the key. */
  set<T>(key: string | TypedKey<T>, value: NoInfer<T> | undefined): Promise<void>;
}

/** The latest run before this one's interval that succeeded. */
export interface PreviousSuccess {
  readonly dataIntervalStart: Date;
  readonly dataIntervalEnd: Date;
  /** These are undefined once the run has been cleaned away. */
  readonly startedAt: Date | undefined;
  readonly endedAt: Date | undefined;
}
