import { relative } from "node:path";
import { type StackFrame, stackFrames } from "@millrace/core/engine";

const OURS = /\/(@millrace|packages|apps)\/[\w-]+\/dist\/|\/\.millrace\//;

function isUsers({ file }: StackFrame): boolean {
  return !OURS.test(file) && !file.includes("/node_modules/");
}

/** The innermost place of a trace that lies in the user's own code, as `dags/file.ts:12`. */
export function userLocation(home: string, stack: string | undefined): string | undefined {
  const frame = stackFrames(stack).find(isUsers);
  return frame && `${relative(home, frame.file)}:${frame.line}`;
}

/**
 * A trace without Node's frames and Millrace's own. Where no frame of the user's is left, as when
 * an operator failed, it ends with the place that declared the task.
 */
export function trimStack(stack = ""): string {
  const [thrown = "", declared] = stack.split(/^Declared:$/m);
  const kept = thrown
    .split("\n")
    .filter(
      (line) =>
        line !== "" &&
        (!/^\s+at /.test(line) || stackFrames(line).some(({ file }) => !OURS.test(file))),
    );
  const site = stackFrames(thrown).some(isUsers) ? undefined : stackFrames(declared).find(isUsers);
  return [...kept, ...(site ? [`    at the task declared in ${site.file}:${site.line}`] : [])].join(
    "\n",
  );
}
