import { refusal } from "@millrace/core";
import { CommanderError } from "commander";
import { createProgram } from "./program.ts";
import { reportError } from "./report-error.ts";

const BAD_USAGE = 2;

// A reader such as `head` may leave early, and a console's disk may fill. Neither stops the work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.stdout.once("error", ({ code }: NodeJS.ErrnoException) => {
  if (code === "EPIPE") return;
  reportError(
    refusal(
      "cli/unwritable",
      `The output could not be written in full (${code}).`,
      "Send it to a disk with free space.",
    ),
  );
  process.once("exit", () => (process.exitCode ||= 1));
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
  else {
    reportError(error);
    process.exitCode = 1;
  }
}
