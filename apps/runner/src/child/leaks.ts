// The attempts of one DAG file share a child. This keeps what one leaves behind from the next.
import { AsyncLocalStorage } from "node:async_hooks";
import { warmProcesses } from "@millrace/core/process-tree";

const MAX_MEMORY_BYTES = 400 * 1024 * 1024;
const MEMORY_EVERY_MS = 50;
const LASTING =
  /^(Timeout|Immediate|ProcessWrap|TCP|UDP|Pipe|FSReq|FSEventWrap|StatWatcher|Get\w+InfoReq|MessagePort|Worker)/;

/** Node's own fields of a timer are the only way to tell whether it can still fire. */
type Timer = NodeJS.Timeout & { _destroyed: boolean };

const currentAttempt = new AsyncLocalStorage<{ hasEnded: boolean }>();
const unrefedTimers = new Set<Pick<Timer, "_destroyed">>();

/** The first use of `performance` loads eight modules, which every cold start would pay. */
const uptimeMs = (): number => process.uptime() * 1000;

/** Runs an attempt. Any work that it started and that still runs afterwards is a leftover. */
export async function asOneAttempt<T>(work: (hasEnded: () => boolean) => Promise<T>): Promise<T> {
  const owner = { hasEnded: false };
  try {
    return await currentAttempt.run(owner, work, () => owner.hasEnded);
  } finally {
    owner.hasEnded = true;
  }
}

/** Tells whether the running code was started by an attempt that has ended. */
export function isLeftover(): boolean {
  return currentAttempt.getStore()?.hasEnded === true;
}

/** Node does not list a timer after `unref()`, so an attempt's timers are noted at that call. */
function noteUnrefedTimers(): void {
  const sample = setTimeout(() => {});
  clearTimeout(sample);
  const prototype = Object.getPrototypeOf(sample) as { unref: (this: Timer) => Timer };
  const { unref } = prototype;
  prototype.unref = function noting() {
    if (currentAttempt.getStore() && !isNodesOwn(noting)) unrefedTimers.add(this);
    return unref.call(this);
  };

  // These make timers that are unreferenced from the start.
  const promised = process.getBuiltinModule("node:timers/promises");
  for (const name of ["setTimeout", "setInterval"] as const) {
    const start = promised[name] as (...args: unknown[]) => unknown;
    Reflect.set(promised, name, (ms: number, value: unknown, options?: { ref?: boolean }) => {
      const started = start(ms, value, options);
      if (options?.ref !== false || !currentAttempt.getStore()) return started;
      const timer = { _destroyed: false };
      unrefedTimers.add(timer);
      return started instanceof Promise
        ? started.finally(() => (timer._destroyed = true))
        : started;
    });
  }
}

/** Node's own timers, such as those of `fetch`, run no user code and so are not leaks. */
function isNodesOwn(callee: () => unknown): boolean {
  const before = {
    prepareStackTrace: Reflect.get(Error, "prepareStackTrace"),
    stackTraceLimit: Error.stackTraceLimit,
  };
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, {
    stackTraceLimit: 1,
    prepareStackTrace: (_: Error, sites: unknown) => sites,
  });
  Error.captureStackTrace(trace, callee);
  const caller = trace.stack?.[0]?.getFileName();
  Object.assign(Error, before);
  return caller?.startsWith("node:") === true;
}

/** Each try pays for this, and the usual ways to list `process.env` read every variable twice. */
function folderAndEnvironment(): string {
  const { env } = process;
  return JSON.stringify([
    process.cwd(),
    Object.getOwnPropertyNames(env).map((name) => [name, env[name]]),
  ]);
}

let setUp: string | undefined;

/** What a file's top level sets, as with dotenv, is meant for all its tasks and so is no leak. */
export function keepFolderAndEnvironment(): void {
  setUp = folderAndEnvironment();
}

interface LeakWatch {
  /** Looks for a leftover timer, socket, file work or program, or a changed folder or environment. */
  hasLeaks(): Promise<boolean>;
  /** Returns how much the child has grown since it was blank. */
  grownBytes(): number;
}

/** Notes the state of the blank process, to compare it after each call. */
export function watchForLeaks(): LeakWatch {
  noteUnrefedTimers();
  const countResources = (): number =>
    process.getActiveResourcesInfo().filter((name) => LASTING.test(name)).length;
  const resources = countResources();
  keepFolderAndEnvironment();
  const blankBytes = process.memoryUsage.rss();
  let measured = { at: -Infinity, bytes: blankBytes };

  const memoryBytes = (): number => {
    if (uptimeMs() - measured.at >= MEMORY_EVERY_MS)
      measured = { at: uptimeMs(), bytes: process.memoryUsage.rss() };
    return measured.bytes;
  };

  return {
    grownBytes: () =>
      [...warmProcesses().values()].reduce(
        (sum, bytes) => sum + bytes,
        Math.max(0, memoryBytes() - blankBytes),
      ),
    async hasLeaks() {
      // What was closed a moment ago is listed until the loop has turned.
      if (countResources() > resources) await new Promise(setImmediate);
      const hasTimers = [...unrefedTimers].some((timer) => !timer._destroyed);
      unrefedTimers.clear();
      return (
        hasTimers ||
        countResources() > resources ||
        folderAndEnvironment() !== setUp ||
        memoryBytes() > MAX_MEMORY_BYTES
      );
    },
  };
}
