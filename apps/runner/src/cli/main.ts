import { CommanderError } from "commander";
import { auditCommand } from "./audit.ts";
import { createProgram } from "./program.ts";
import { reportError } from "./report-error.ts";

const BAD_USAGE = 2;

// A reader such as `head` may leave early, and a console's disk may fill. Neither is a reason to stop work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await createProgram()
    .hook("postAction", (_program, command) => auditCommand(command))
    .parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
  else {
    reportError(error);
    process.exitCode = 1;
  }
}
