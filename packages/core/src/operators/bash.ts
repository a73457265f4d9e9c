import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import type { TaskContext } from "../attempt/context.ts";
import { MillraceError, refusal } from "../errors.ts";
import { checkEnvValue } from "../template/shell/script.ts";
import { isShell, type Shell } from "../template/shell/sh.ts";
import { contextVariables, withoutSecrets } from "./environment.ts";
import { defineOperator, type Operator } from "./operator.ts";
import { OutputLines } from "./output-lines.ts";
import { killTree } from "./process-tree.ts";

interface BashOptions {
  command: Shell;
  /** Default: the project's folder. */
  cwd?: string;
  /** Added to the inherited environment. */
  env?: Record<string, string>;
}

type Child = ChildProcessByStdio<null, Readable, Readable>;

const SKIP_CODE = 99;
/** After bash has ended, output is awaited for at most this many short rounds. */
const DRAIN_ROUNDS = 10;
const DRAIN_ROUND_MS = 100;

/**
 * Runs a script under `set -euo pipefail`. Its value is the last line of standard output, and exit
 * code 99 skips the task.
 *
 * @example dag.add("count", bash, { command: sh`wc -l < exports/{{ ds }}.csv` })
 */
export const bash: Operator<BashOptions, string> = defineOperator({ name: "bash", run });

async function run(options: BashOptions, ctx: TaskContext): Promise<string> {
  const child = await start(options, ctx);
  const stdout = new OutputLines(child.stdout, (line) => ctx.log.info(line));
  const stderr = new OutputLines(child.stderr, (line) => ctx.log.warn(line));
  const [code, signal] = await ending(child, ctx.signal);
  stdout.flush();
  stderr.flush();
  ctx.signal.throwIfAborted();

  if (code === SKIP_CODE) return ctx.skip(`The command exited with code ${SKIP_CODE}.`);
  if (code !== 0) {
    const outcome = signal ? `was killed by ${signal}` : `exited with code ${code}`;
    throw new MillraceError({
      code: signal ? "bash/killed" : "bash/failed",
      message: `The command ${outcome}${stderr.last && !stderr.lastWasCut ? `: ${stderr.last}` : "."}`,
      remedy: "Read the task's log for the command's output.",
      retryable: true,
    });
  }
  if (stdout.lastWasCut) {
    throw refusal(
      "bash/line-too-long",
      "The command succeeded, but its last line of output is over 1 MiB, too long to be its value.",
      "Send the output to a file, and print the path.",
    );
  }
  return stdout.last;
}

async function start(
  { command, cwd = ".", env = {} }: BashOptions,
  ctx: TaskContext,
): Promise<Child> {
  if (!isShell(command)) {
    throw refusal(
      "bash/not-tagged",
      `The command is ${typeof command === "string" ? "a plain string" : "not a script"}.`,
      "Write command: sh`echo ${value}`, so that values stay apart from code.",
    );
  }
  for (const [name, value] of Object.entries(env)) checkVariable(name, value);
  await checkFolder(resolve(cwd));
  ctx.signal.throwIfAborted();
  try {
    const child = spawn("bash", ["-euo", "pipefail", "-c", "--", command.script], {
      cwd,
      stdio: ["ignore", "pipe", "pipe"],
      env: {
        ...withoutSecrets(process.env),
        MILLRACE_HOME: resolve(process.env.MILLRACE_HOME ?? "."),
        ...contextVariables(ctx),
        ...env,
        ...command.env,
      },
    });
    await once(child, "spawn");
    return child;
  } catch (error) {
    throw startFailure(error);
  }
}

function checkVariable(name: string, value: unknown): void {
  if (typeof value === "string" && /^[^=\0]+$/.test(name))
    return checkEnvValue(`env.${name}`, value);
  throw refusal(
    "bash/bad-env",
    `The environment variable "${name}" has a bad name, or a value that is not text.`,
    "Use a name without =, and convert a handle with `.pipe(String)`.",
  );
}

async function checkFolder(folder: string): Promise<void> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return;
  throw new MillraceError({
    code: "bash/no-folder",
    message: `The command's working folder ${folder} does not exist.`,
    remedy: "Create it first, or correct `cwd`.",
    retryable: true,
  });
}

function startFailure(error: unknown): unknown {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") {
    return refusal(
      "bash/not-installed",
      "There is no bash on the PATH.",
      "Install bash, or correct PATH.",
    );
  }
  if (code !== "E2BIG") return error;
  return refusal(
    "bash/too-large",
    "The script and its values are more than the system lets a program be given.",
    "Put large values or a long script into a file, and pass the path.",
  );
}

async function ending(child: Child, signal: AbortSignal): Promise<[number | null, string | null]> {
  const closed = new Promise<true>((done) => child.once("close", () => done(true)));
  const exited = once(child, "exit") as Promise<[number | null, string | null]>;
  const kill = (): void => killTree(child.pid as number);
  if (signal.aborted) kill();
  signal.addEventListener("abort", kill);
  const result = await exited.finally(() => signal.removeEventListener("abort", kill));

  // A background process can hold the pipes for ever, so this stops once they fall silent.
  const pipes = [child.stdout, child.stderr] as Socket[];
  const bytesRead = (): number => pipes.reduce((sum, pipe) => sum + pipe.bytesRead, 0);
  for (let round = 0, seen = -1; round < DRAIN_ROUNDS && seen !== bytesRead(); round++) {
    seen = bytesRead();
    if (await Promise.race([closed, delay(DRAIN_ROUND_MS, false, { ref: false })])) break;
    // Timers run before input is polled, so a starved process gets its turn to read.
    await nextTurn();
  }
  for (const pipe of pipes) pipe.destroy();
  return result;
}
