import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";
import { CommanderError } from "commander";
import { createProgram } from "./program.ts";
import { paint, printable, tell } from "./terminal.ts";

const BAD_USAGE = 2;

// A reader such as `head` may leave early, and a console's disk may fill. Neither is a reason to stop work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
  else {
    const { code, message, remedy, stack } = toErrorRecord(error);
    const rest = MillraceError.is(error)
      ? `${remedy} ${paint("dim", `[${code}]`, process.stderr)}`
      : stack;
    tell(`${paint("red", "Error:", process.stderr)} ${printable(message)}\n${rest}`);
    process.exitCode = 1;
  }
}
