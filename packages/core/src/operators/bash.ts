import type { TaskContext } from "../context/context.ts";
import { defineOperator, type Operator } from "../dag/operator.ts";
import { refusal } from "../errors.ts";
import { isShell, type Shell } from "../template/shell/sh.ts";
import { runProcess } from "./run-process.ts";

interface BashOptions {
  command: Shell;
  /** Default: the project's folder. */
  cwd?: string;
  /** Added to the inherited environment. */
  env?: Record<string, string>;
}

const SKIP_CODE = 99;

/**
 * Runs a script under `set -euo pipefail`. Its value is the last line of standard output, and exit
 * code 99 skips the task.
 *
 * @example dag.add("count", bash, { command: sh`wc -l < exports/{{ ds }}.csv` })
 */
export const bash: Operator<BashOptions, string> = defineOperator({ name: "bash", run });

async function run({ command, cwd, env }: BashOptions, ctx: TaskContext): Promise<string> {
  if (!isShell(command)) {
    throw refusal(
      "bash/not-tagged",
      `The command is ${typeof command === "string" ? "a plain string" : "not a script"}.`,
      "Write command: sh`echo ${value}`, so that values stay apart from code.",
    );
  }
  // A value that is missing is a mistake here, and does not remove the variable.
  const missing = Object.entries(env ?? {}).find(([, value]) => value === undefined);
  if (missing) {
    throw refusal(
      "bash/bad-env",
      `The environment variable "${missing[0]}" has no value.`,
      "Give it text, or leave it out.",
    );
  }
  const { exitCode, lastLine } = await runProcess(
    ctx,
    ["bash", "-euo", "pipefail", "-c", "--", command.script],
    { cwd, env: { ...env, ...command.env }, exitCodes: [0, SKIP_CODE], errorFamily: "bash" },
  );
  if (exitCode === SKIP_CODE) return ctx.skip(`The command exited with code ${SKIP_CODE}.`);
  if (lastLine !== undefined) return lastLine;
  throw refusal(
    "bash/line-too-long",
    "The command succeeded, but its last line of output is over 1 MiB, too long to be its value.",
    "Send the output to a file, and print the path.",
  );
}
