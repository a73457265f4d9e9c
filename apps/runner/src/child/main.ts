// The child process in which all user code runs, one call at a time.
import { MillraceError } from "@millrace/core";
import { fromErrorRecord, toErrorRecord } from "@millrace/core/engine";
import { commands } from "./commands.ts";
import { watchForLeaks } from "./leaks.ts";
import type { Settled, ToChild } from "./messages.ts";
import { type CallContext, connectToParent } from "./parent.ts";

process.setSourceMapsEnabled(true);
Error.stackTraceLimit = 30;

const parent = connectToParent(process.argv[2] ?? "");
let current: AbortController | undefined;

function endGroup(): void {
  process.kill(-process.pid, "SIGKILL");
}

async function call(command: string, input: unknown): Promise<void> {
  const controller = (current = new AbortController());
  const run = commands[command as keyof typeof commands] as (
    input: unknown,
    context: CallContext,
  ) => Promise<unknown>;
  let mustRecycle = false;
  const context = { parent, signal: controller.signal, recycle: () => void (mustRecycle = true) };
  const settled: Settled = await run(input, context).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: toErrorRecord(error) }),
  );
  // A promise that the task dropped is reported as rejected only after this turn.
  await new Promise(setImmediate);
  mustRecycle ||= controller.signal.aborted || "error" in settled || (await hasLeaks());
  current = undefined;
  parent.write(["end"]);
  parent.send({ kind: "done", mustRecycle, ...settled });
}

process.on("message", (message: ToChild) => {
  if (message.kind === "answer") parent.receiveAnswer(message);
  else if (message.kind === "call") void call(message.command, message.input);
  else {
    parent.send({ kind: "stopping" });
    current?.abort(fromErrorRecord(message.reason));
  }
});

process.on("uncaughtException", (cause) => {
  if (!current) return endGroup();
  const { message, stack } = toErrorRecord(cause);
  // The call may have ended in this very turn, and then only the log can tell.
  if (!current.signal.aborted)
    parent.write(["log", "error", `Uncaught: ${message}\n${stack}`.trimEnd()]);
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
process.on("disconnect", endGroup);

const hasLeaks = watchForLeaks();
parent.send({ kind: "ready" });
