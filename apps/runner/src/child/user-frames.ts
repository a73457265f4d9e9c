import { relative } from "node:path";
import { type ErrorRecord, type StackFrame, stackFrames } from "@millrace/core/engine";

const OURS = /\/(@millrace|packages|apps)\/[\w-]+\/dist\/|\/\.millrace\//;

function isUsers({ file }: StackFrame): boolean {
  return !OURS.test(file) && !file.includes("/node_modules/");
}

/** Tells whether the user's own code, and no package, has called the function of Node's that is running. */
export function isCalledByUser(): boolean {
  const caller = stackFrames(new Error().stack).find(({ file }) => !OURS.test(file));
  return caller !== undefined && isUsers(caller);
}

/** Tells whether the caller is a package's own start-up code, which may ask about this machine. */
export function isPackageLoading(): boolean {
  const { stack = "" } = new Error();
  const [inner = ""] = stack.split(/^.* (?:Module\._compile|ModuleJob\.run) /m);
  return inner !== stack && stackFrames(inner).at(-1)?.file.includes("/node_modules/") === true;
}

/** The innermost place of a trace that lies in the user's own code, as `dags/file.ts:12`. */
export function userLocation(home: string, stack: string | undefined): string | undefined {
  const frame = stackFrames(stack).find(isUsers);
  return frame && `${relative(home, frame.file)}:${frame.line}`;
}

/**
 * Drops Node's frames and Millrace's own from the error's trace. Where no frame of the user's is left,
 * as when an operator failed, the trace ends with the place that `declared` points to.
 */
export function withUserFrames(
  error: ErrorRecord,
  declared?: { readonly stack?: string },
): ErrorRecord {
  const { stack = "" } = error;
  const kept = stack
    .split("\n")
    .filter(
      (line) =>
        line !== "" &&
        (!/^\s+at /.test(line) || stackFrames(line).some(({ file }) => !OURS.test(file))),
    );
  const site = stackFrames(stack).some(isUsers)
    ? undefined
    : stackFrames(declared?.stack).find(isUsers);
  if (site) kept.push(`    at the task declared in ${site.file}:${site.line}`);
  return { ...error, stack: kept.join("\n") };
}
