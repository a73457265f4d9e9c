// Nothing shows which files another program reads, so a version keeps what the program answered.
import childProcess, { ChildProcess } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { deserialize, serialize } from "node:v8";
import { atMost } from "@millrace/core/engine";
import { isPackageLoading } from "./user-frames.ts";
import { type AnyFunction, whileWrapped, type Wrapping } from "./wrap-functions.ts";

/** What a call returned or threw, or what a program that ran in the background printed. */
type Answer =
  | { readonly value: unknown }
  | { readonly message: string; readonly fields: object }
  | { readonly stdout: Buffer; readonly stderr: Buffer; readonly status: number };

/** Holds the answers to each command line, in order and in base64. */
export type Answers = Record<string, string[]>;

interface SpawnOptions {
  readonly file: string;
  readonly args: readonly string[];
}

interface Handlers {
  sync(line: string, call: () => unknown): unknown;
  background(
    line: string,
    options: SpawnOptions,
    start: (options: SpawnOptions) => unknown,
    child: ChildProcess,
  ): unknown;
}

/** Runs `work`, and adds what its commands answered to `answers`. */
export async function recordCommands<T>(answers: Answers, work: () => Promise<T>): Promise<T> {
  const closing: Promise<unknown>[] = [];
  const reserve = (line: string): ((answer: Answer) => void) => {
    const list = (answers[line] ??= []);
    const index = list.push("") - 1;
    return (answer) => void (list[index] = serialize(answer).toString("base64"));
  };
  const result = await watchCommands(work, {
    sync(line, call) {
      const keep = reserve(line);
      try {
        const value = call();
        keep({ value: withoutPid(value) });
        return value;
      } catch (error) {
        keep({ message: (error as Error).message, fields: withoutPid({ ...(error as object) }) });
        throw error;
      }
    },
    background(line, options, start, child) {
      const keep = reserve(line);
      const started = start(options);
      const [stdout, stderr] = [tap(child.stdout), tap(child.stderr)];
      const closed = new Promise((resolve) => child.once("close", resolve)).then((status) => {
        if (typeof status === "number" && status >= 0)
          keep({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), status });
      });
      // The caller may go on as soon as the output has ended, which is just before the program has.
      child.stdout?.once("end", () => closing.push(closed));
      child.once("exit", () => closing.push(closed));
      return started;
    },
  });
  // A program that lives on, such as a tunnel, has no answer, and must not hold up the load.
  await atMost(1000, Promise.all(closing));
  return result;
}

const PRINT_ANSWER =
  'folder=$1 status=$2; shift 2; "$@" >/dev/null 2>&1; cat "$folder/stdout"; cat "$folder/stderr" >&2; exit "$status"';

/** Runs `work`. Its commands still run, for what they do, but each gives its recorded answer. */
export function replayCommands<T>(
  answers: Answers,
  scratchDir: string,
  work: () => Promise<T>,
): Promise<T> {
  const next = (line: string): Answer | undefined => {
    const encoded = answers[line]?.shift();
    return encoded ? (deserialize(Buffer.from(encoded, "base64")) as Answer) : undefined;
  };
  return watchCommands(work, {
    sync(line, call) {
      const answer = next(line);
      if (!answer || "status" in answer) return call();
      try {
        call();
      } catch {
        // This machine may lack the file that the command read.
      }
      if ("value" in answer) return answer.value;
      throw Object.assign(new Error(answer.message), answer.fields);
    },
    background(line, options, start) {
      const answer = next(line);
      if (!answer || !("status" in answer)) return start(options);
      const folder = mkdtempSync(join(scratchDir, "command-"));
      for (const name of ["stdout", "stderr"] as const)
        writeFileSync(join(folder, name), answer[name]);
      const command = [options.file, ...options.args.slice(1)];
      const args = ["sh", "-c", PRINT_ANSWER, "sh", folder, String(answer.status), ...command];
      return start({ ...options, file: "/bin/sh", args });
    },
  });
}

function watchCommands<T>(work: () => Promise<T>, handlers: Handlers): Promise<T> {
  const sync = ["execSync", "execFileSync", "spawnSync"].map(
    (name): Wrapping => [
      childProcess,
      name,
      (call, args) =>
        isPackageLoading()
          ? call(...args)
          : handlers.sync(lineOf([args[0], Array.isArray(args[1]) ? args[1] : []].flat()), () =>
              call(...args),
            ),
    ],
  );
  // `exec`, `execFile`, `spawn` and `fork` all end in this method.
  const background: Wrapping = [
    ChildProcess.prototype,
    "spawn",
    (call: AnyFunction, [given], self) => {
      const options = given as SpawnOptions;
      if (isPackageLoading()) return call(options);
      const line = lineOf([options.file, ...options.args.slice(1)]);
      return handlers.background(line, options, call, self as ChildProcess);
    },
  ];
  return whileWrapped([...sync, background], work);
}

/** The project and Node lie elsewhere on another machine, which must still find the answer. */
function lineOf(words: readonly unknown[]): string {
  return `$ ${words.join(" ")}`
    .replaceAll(process.execPath, "node")
    .replaceAll(process.env.MILLRACE_HOME ?? ".", ".");
}

/** A process id would make every load a new version. */
function withoutPid<T>(value: T): T {
  return typeof value === "object" && value && "pid" in value ? { ...value, pid: 0 } : value;
}

/** Collects a stream's data without starting its flow, which would take it from its reader. */
function tap(stream: Readable | null): Buffer[] {
  const chunks: Buffer[] = [];
  if (!stream) return chunks;
  const push = stream.push.bind(stream);
  stream.push = (chunk: Buffer | null) => {
    if (chunk) chunks.push(chunk);
    return push(chunk);
  };
  return chunks;
}
