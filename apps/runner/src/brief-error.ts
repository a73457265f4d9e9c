import { type ErrorRecord, toErrorRecord } from "@millrace/core/engine";

/** Drops the stack, since the runner's own frames say nothing about the user's code. */
export function briefError(error: unknown): ErrorRecord {
  return { ...toErrorRecord(error), stack: "" };
}
