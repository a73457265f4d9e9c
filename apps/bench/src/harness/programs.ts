import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Context } from "../measurement.ts";
import { until } from "./timing.ts";

const KEPT_OUTPUT = 1_000_000;
const STOP_LIMIT_MS = 30_000;

export interface Running {
  readonly child: ChildProcess;
  readonly pid: number;
  /** The latest of stdout and stderr together. */
  output(): string;
  /** Waits for its output to match, and throws if it ends first. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  /** Its stdout. Throws unless it exits 0. */
  succeeded(): Promise<string>;
  /** Throws if it has exited, or a signal has ended it. */
  expectAlive(): void;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a program that lives no longer than the measurement. */
export function startProgram(
  { defer }: Context,
  [program, ...args]: readonly [string, ...string[]],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Running {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let output = "";
  let hasEnded = false;
  const keep = (text: string): void => {
    output += text;
    if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT);
  };
  child.stdout
    .setEncoding("utf8")
    .on("data", keep)
    .on("data", (text: string) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", keep);
  const ended = once(child, "close")
    .then(
      ([code]) => code as number | null,
      (error: Error) => (keep(error.message), null),
    )
    .finally(() => (hasEnded = true));
  const command = [program, ...args].join(" ");
  const failure = async (): Promise<Error> =>
    new Error(`${command} exited ${await ended}:\n${output.slice(-3000)}`);

  async function stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const overdue = setTimeout(() => child.kill("SIGKILL"), STOP_LIMIT_MS);
    child.kill(signal);
    await ended;
    clearTimeout(overdue);
  }
  defer(stop);

  return {
    child,
    pid: child.pid ?? Number.NaN,
    stop,
    expectAlive() {
      const end = child.exitCode ?? child.signalCode;
      if (end !== null)
        throw new Error(`${command} ended by itself (${end}):\n${output.slice(-3000)}`);
    },
    output: () => output,
    printed: (pattern) =>
      until(
        `${program} to print ${pattern}`,
        async () => {
          const match = pattern.exec(output);
          if (!match && hasEnded) throw await failure();
          return match;
        },
        { everyMs: 5 },
      ),
    async succeeded() {
      if ((await ended) !== 0) throw await failure();
      return stdout;
    },
  };
}
