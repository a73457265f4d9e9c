// The child process in which the code of one DAG file runs, one call at a time.
import { MillraceError } from "@millrace/core";
import { toErrorRecord } from "@millrace/core/engine";
import { commands } from "./commands.ts";
import { isLeftover, watchForLeaks } from "./leaks.ts";
import { watchOwnProcesses } from "./own-processes.ts";
import { type CallContext, connectToParent } from "./parent.ts";
import { withUserFrames } from "./user-frames.ts";

process.setSourceMapsEnabled(true);
Error.stackTraceLimit = 30;

let current: AbortController | undefined;
let mustRecycle = false;

const processes = watchOwnProcesses();
const parent = connectToParent({
  call: (command, input) => void call(command, input),
  stop(reason) {
    if (!current) return;
    parent.send({ kind: "stopping" });
    current.abort(reason);
  },
  gone: processes.killAll,
});
const leaks = watchForLeaks();

async function call(command: string, input: unknown): Promise<void> {
  const controller = (current = new AbortController());
  const run = commands[command as keyof typeof commands] as (
    input: unknown,
    context: CallContext,
  ) => Promise<unknown>;
  const context = { parent, signal: controller.signal };
  const settled = await run(input, context).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: withUserFrames(toErrorRecord(error)) }),
  );
  if (controller.signal.aborted || (await leaks.hasLeaks()) || (await processes.isAnyLeft()))
    mustRecycle = true;
  current = undefined;
  parent.write(["end"]);
  parent.send({ kind: "done", mustRecycle, grownBytes: leaks.grownBytes(), ...settled });
}

process.on("uncaughtException", (cause) => {
  mustRecycle = true;
  // Between calls the process lives on, because the next call may be on its way already.
  if (!current) return;
  const { message, stack } = toErrorRecord(cause);
  if (isLeftover())
    return parent.log("warn", `Work that an earlier try did not await has failed: ${message}`);
  // The call may have ended in this very tick, and then only the log can show the error.
  if (!current.signal.aborted) parent.log("error", `Uncaught: ${message}\n${stack}`.trimEnd());
  current.abort(
    new MillraceError({
      code: "task/uncaught",
      message: `An error was thrown outside of any await: ${message}`,
      remedy:
        "Await every promise that the task starts, and handle the errors of its streams and timers.",
      retryable: true,
      cause,
    }),
  );
});

const exit = process.exit.bind(process);
process.exit = (...code) => {
  if (isLeftover()) throw new Error("It called process.exit.");
  return exit(...code);
};
