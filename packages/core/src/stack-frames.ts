import { fileURLToPath } from "node:url";

export interface StackFrame {
  readonly file: string;
  readonly line: number;
  /** The line of the trace, as V8 wrote it. */
  readonly text: string;
}

/** The frames of a trace that lie in files, innermost first. */
export function stackFrames(stack = ""): StackFrame[] {
  return stack.split("\n").flatMap((text) => {
    const match = /^\s+at (?:async )?(?:[^/]*? \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/.exec(text);
    if (!match?.[1]) return [];
    try {
      const file = match[1].startsWith("file:") ? fileURLToPath(match[1]) : match[1];
      return [{ file, line: Number(match[2]), text }];
    } catch {
      // A trace is any text that was put on an error, so its URL may be none.
      return [];
    }
  });
}
