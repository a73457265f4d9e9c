import { MillraceError, refusal } from "@millrace/core";
import type { ErrorRecord } from "@millrace/core/engine";

/** The error with which a child ended its call. */
export class ChildError extends MillraceError {
  /** Its `stack` is the child's, in the form of the child's language. */
  readonly record: ErrorRecord;

  constructor(record: ErrorRecord) {
    super(record);
    this.record = record;
  }
}

/** How a process ended. One of the two is set. */
export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** Gives words that follow "The process", such as "exited with code 3". */
export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** A child ended in the middle of a call. */
export class ProcessDied extends MillraceError {
  readonly exit: Exit;

  constructor(exit: Exit) {
    super({
      code: "task/process-died",
      message: `The process that ran it ${describeExit(exit)}.`,
      remedy:
        exit.signal === "SIGKILL" || exit.signal === "SIGABRT"
          ? "Unless someone killed it, it ran out of memory: work on less data at once, or lower MILLRACE_PARALLELISM."
          : "Return or throw instead of ending the process, and look in the log for what came last.",
      retryable: true,
    });
    this.exit = exit;
  }
}

/** `problem` completes a sentence about the process, and `output` is what the process printed. */
export function notStarted(runtime: string, problem: string, output: string): MillraceError {
  return new MillraceError({
    code: "runtime/not-started",
    message: `The process of the runtime "${runtime}" ${problem}.\n${output}`.trimEnd(),
    remedy:
      "Check that the runtime's program is installed on this machine, and that memory is free for it.",
    retryable: true,
  });
}

/** A child sent something that the protocol does not allow. */
export function brokeProtocol(problem: string): MillraceError {
  return refusal(
    "task/invalid-message",
    `The process that ran it sent a message that Millrace cannot accept. ${problem}.`,
    "Keep what a task hands to Millrace within its limits, and write nothing to descriptor 3. If a package runs this kind of DAG file, tell its authors.",
  );
}
