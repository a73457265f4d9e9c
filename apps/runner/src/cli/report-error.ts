import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";
import { paint, printable, tell } from "./terminal.ts";

/** Prints a Millrace error with its remedy and code, and any other error with its trace. */
export function reportError(error: unknown): void {
  const { code, message, remedy, stack } = toErrorRecord(error);
  const rest = MillraceError.is(error)
    ? `${printable(remedy)} ${paint("dim", `[${code}]`, process.stderr)}`
    : stack;
  tell(`${paint("red", "Error:", process.stderr)} ${printable(message)}\n${rest}`);
}
