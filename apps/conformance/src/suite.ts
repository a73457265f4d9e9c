import { AssertionError } from "node:assert";
import { MillraceError } from "@millrace/core";

/** A case that shows a deliberate difference from Airflow, and the difference. */
export interface Skip {
  readonly skip: string;
}

/** Checks one of a file's cases, and throws if Millrace's answer is wrong. */
export type Suite<Case> = (
  vector: Case,
  all: readonly Case[],
) => Skip | void | Promise<Skip | void>;

/** Only a MillraceError counts: any other error is a crash, not a refusal. */
export function assertRefused(action: () => unknown): void {
  let answer: unknown;
  try {
    answer = action();
  } catch (error) {
    if (MillraceError.is(error)) return;
    throw error;
  }
  throw new AssertionError({ message: `Expected a refusal, and got ${JSON.stringify(answer)}.` });
}
