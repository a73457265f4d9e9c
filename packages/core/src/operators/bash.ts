import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { TaskContext } from "../context/context.ts";
import { defineOperator, type Operator } from "../dag/operator.ts";
import { MillraceError, refusal } from "../errors.ts";
import { checkEnvValue } from "../template/shell/script.ts";
import { isShell, type Shell } from "../template/shell/sh.ts";
import { contextVariables, withoutSecrets } from "./environment.ts";
import { OutputLines } from "./output-lines.ts";
import { OutputPipes } from "./output-pipes.ts";
import { endTree } from "./process-tree.ts";

interface BashOptions {
  command: Shell;
  /** Default: the project's folder. */
  cwd?: string;
  /** Added to the inherited environment. */
  env?: Record<string, string>;
}

const SKIP_CODE = 99;
/** Between SIGTERM and SIGKILL. Shorter than the time that an aborted try gets to tidy up. */
const GRACE_MS = 700;

/**
 * Runs a script under `set -euo pipefail`. Its value is the last line of standard output, and exit
 * code 99 skips the task.
 *
 * @example dag.add("count", bash, { command: sh`wc -l < exports/{{ ds }}.csv` })
 */
export const bash: Operator<BashOptions, string> = defineOperator({ name: "bash", run });

async function run(options: BashOptions, ctx: TaskContext): Promise<string> {
  await checkOptions(options);
  const pipes = await OutputPipes.open();
  const stdout = new OutputLines(pipes.stdout, (line) => ctx.log.info(line));
  const stderr = new OutputLines(pipes.stderr, (line) => ctx.log.warn(line));
  const [code, signal] = await execute(options, ctx, pipes).finally(async () => {
    await pipes.drain();
    stdout.flush();
    stderr.flush();
  });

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

async function checkOptions({ command, cwd = ".", env = {} }: BashOptions): Promise<void> {
  if (!isShell(command)) {
    throw refusal(
      "bash/not-tagged",
      `The command is ${typeof command === "string" ? "a plain string" : "not a script"}.`,
      "Write command: sh`echo ${value}`, so that values stay apart from code.",
    );
  }
  for (const [name, value] of Object.entries(env)) checkVariable(name, value);
  await checkFolder(resolve(cwd));
}

async function execute(
  { command, cwd, env }: BashOptions,
  ctx: TaskContext,
  pipes: OutputPipes,
): Promise<[code: number | null, signal: string | null]> {
  ctx.signal.throwIfAborted();
  let child: ChildProcess;
  try {
    child = spawn("bash", ["-euo", "pipefail", "-c", "--", command.script], {
      cwd,
      stdio: ["ignore", ...pipes.writeEnds],
      env: {
        ...withoutSecrets(process.env),
        MILLRACE_HOME: resolve(process.env.MILLRACE_HOME ?? "."),
        ...contextVariables(ctx),
        ...env,
        ...command.env,
      },
    });
    await once(child, "spawn");
  } catch (error) {
    throw startFailure(error);
  }
  try {
    return (await once(child, "exit", { signal: ctx.signal })) as [number | null, string | null];
  } catch {
    await endTree(child.pid as number, GRACE_MS);
    throw ctx.signal.reason;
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
