import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { TaskContext } from "../context/context.ts";
import { endTree, MARKS_VARIABLE, startTime, warmProcesses, withMark } from "../process-tree.ts";
import { contextVariables, withoutSecrets } from "./environment.ts";
import { OutputPipes } from "./output-pipes.ts";
import { OutputReader } from "./output-reader.ts";
import { GRACE_MS, startFailure } from "./run-process.ts";

/** A program that serves one try after another, so that its start is paid once. */
export interface WarmProcess {
  /** The socket that the program has as descriptor 3. */
  readonly channel: Duplex;
  /**
   * Calls back with its exit code or the name of the signal, once the program has exited and the
   * channel has been read. Returns a function that unsubscribes.
   */
  onExit(listener: (exit: number | string) => void): () => void;
  /** False once it has exited or is being ended. */
  readonly isUsable: boolean;
  /** Sends its output to this try. Returns the environment variables that describe the try. */
  lend(ctx: TaskContext, onLine: OnLine): Record<string, string>;
  /**
   * Passes on the last output, and keeps the program for a later try. Call it only when all that the
   * program started has ended. `bytes` is the memory that it holds.
   */
  keep(bytes: number): Promise<void>;
  /** Ends the program and all that it started, and passes on the last output. */
  end(): Promise<void>;
}

type OnLine = (line: string, stream: "stdout" | "stderr") => void;

/** A runner ends its idle children. Elsewhere, as in a test, a kept program lives this long. */
const IDLE_MS = 3000;

/**
 * Starts a program as `runProcess` does, for an operator that uses it in many tries. It is only ever
 * kept for the same version of one DAG file, and must exit when its channel closes.
 */
export async function startWarmProcess(
  [program, ...args]: readonly [string, ...string[]],
  { errorFamily: family }: { errorFamily: string },
): Promise<WarmProcess> {
  const pipes = await OutputPipes.open(family);
  const mark = randomInt(1, 2 ** 47);
  const home = resolve(process.env.MILLRACE_HOME ?? ".");
  let child: ChildProcess;
  try {
    child = spawn(program, args, {
      stdio: ["ignore", ...pipes.writeEnds, "pipe"],
      env: withMark({ ...withoutSecrets(process.env), MILLRACE_HOME: home }, mark),
    });
    await once(child, "spawn");
  } catch (error) {
    await pipes.drain();
    throw startFailure(error, program, family);
  }
  const pid = child.pid as number;
  // A broken socket means that the program is dying, which its exit reports.
  const channel = (child.stdio[3] as Socket).on("error", () => {});
  const handles = [child, channel, pipes.stdout, pipes.stderr];

  let onLine: OnLine | undefined;
  const readers = (["stdout", "stderr"] as const).map(
    (name) =>
      new OutputReader(pipes[name], {
        target: (line) => onLine?.(line, name),
        log() {},
        fail() {},
        family,
      }),
  );
  const flush = (): void => {
    for (const reader of readers) reader.flush();
    onLine = undefined;
  };

  let hasExited = false;
  let idleTimer: NodeJS.Timeout | undefined;
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> =>
    (ending ??= (async () => {
      clearTimeout(idleTimer);
      warmProcesses().delete(pid);
      // Once the program has ended, its pid may be another's.
      const roots = hasExited ? [] : [pid];
      const since = startTime(process.pid);
      await endTree({ roots, hasMark: (other) => other === mark, since }, GRACE_MS);
      await pipes.drain();
      flush();
      channel.destroy();
    })());
  let exit: number | string | undefined;
  const listeners = new Set<(exit: number | string) => void>();
  child.on("exit", (code, signal) => {
    hasExited = true;
    void readPipes().then(() => {
      exit = code ?? String(signal);
      for (const listener of listeners) listener(exit);
      if (!onLine) void end();
    });
  });

  return {
    channel,
    end,
    onExit(listener) {
      const past = exit;
      if (past !== undefined) queueMicrotask(() => listener(past));
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    get isUsable() {
      return !hasExited && !ending;
    },
    lend(ctx, listener) {
      clearTimeout(idleTimer);
      onLine = listener;
      for (const handle of handles) handle.ref();
      return contextVariables(ctx);
    },
    async keep(bytes) {
      await readPipes();
      if (hasExited) return end();
      flush();
      warmProcesses().set(pid, bytes);
      for (const handle of handles) handle.unref();
      if (!process.env[MARKS_VARIABLE]) idleTimer = setTimeout(() => void end(), IDLE_MS).unref();
    },
  };
}

/** The pipes hold all that has been written, and Node polls them between two turns. */
async function readPipes(): Promise<void> {
  await nextTurn();
  await nextTurn();
}
