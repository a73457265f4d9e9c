import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { formatDuration, type MillraceError } from "@millrace/core";
import { withoutSecrets } from "@millrace/core/engine";
import type { Commands } from "../child/commands.ts";
import { CHANNEL_FD } from "../child/protocol.ts";
import type { Project } from "../project/project.ts";
import type { Runtime } from "../project/runtimes.ts";
import { describeExit, type Exit, notStarted, ProcessDied } from "./child-errors.ts";
import { type CallOptions, Conversation } from "./conversation.ts";
import type { Guardian } from "./guardian.ts";
import type { LearntSecrets } from "./learnt-secrets.ts";
import { markOf } from "./orphans.ts";
import { stampPid } from "./pid-stamps.ts";

/** A process that left the group can hold the pipes open for ever. */
const DRAIN_MS = 500;
const START_MS = 60_000;
const MAX_START_OUTPUT = 2000;
/** What a blank Node child does not share with the others. */
const BLANK_BYTES = 16 * 1024 * 1024;

/** One child process, at the head of a process group of its own. It takes one call at a time. */
export class Child {
  readonly ready: Promise<void>;
  readonly gone: Promise<void>;
  readonly #process: ChildProcess;
  readonly #conversation: Conversation;
  #death: MillraceError | undefined;
  #isKilled = false;

  constructor(project: Project, runtime: Runtime, guardian: Guardian, isLeased: boolean) {
    const [program, ...args] = runtime.command;
    const child = spawn(program, args, {
      cwd: project.home,
      env: {
        ...withoutSecrets(project.env),
        ...markOf(stampPid(process.pid)),
        MILLRACE_HOME: project.home,
        MILLRACE_PARALLELISM: String(project.parallelism),
        PWD: project.home,
      },
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    this.#process = child;
    if (child.pid) guardian.watch(child.pid, isLeased);

    /** Undefined once the child is ready. */
    let startOutput: string | undefined = "";
    let startProblem: string | undefined;
    const startTimer = setTimeout(() => {
      startProblem = `was not ready within ${formatDuration(START_MS)}`;
      this.#killGroup();
    }, START_MS);
    let onReady = (): void => {};
    this.ready = new Promise((resolve, reject) => {
      onReady = () => {
        startOutput = undefined;
        clearTimeout(startTimer);
        resolve();
      };
      queueMicrotask(() => void this.gone.then(() => reject(this.#death)));
    });

    // There are no pipes when the system has run out of descriptors.
    const channel = child.stdio?.[CHANNEL_FD] as Socket | undefined;
    const conversation = new Conversation(
      {
        write: (line) => new Promise((resolve) => channel?.write(line, () => resolve())),
        kill: () => this.#killGroup(),
        onReady,
      },
      `\u001e${randomBytes(8).toString("hex")}`,
    );
    this.#conversation = conversation;
    channel
      ?.on("data", (chunk: Buffer) => conversation.readChannel(chunk))
      // A broken channel means that the child is dying, which its exit reports.
      .on("error", () => {})
      // One that lives on without its channel could never end its call.
      .on("close", () => setTimeout(() => this.#killGroup(), DRAIN_MS).unref());
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("utf8").on("data", (chunk: string) => {
        startOutput &&= startOutput.slice(-MAX_START_OUTPUT);
        if (startOutput !== undefined) startOutput += chunk;
        conversation.readOutput(stream, chunk);
      });
    }

    const deathBy = (exit: Exit): MillraceError => {
      if (startOutput === undefined) return new ProcessDied(exit);
      const problem = startProblem ?? `${describeExit(exit)} before it was ready`;
      const output = startOutput.slice(-MAX_START_OUTPUT);
      return conversation.violation ?? notStarted(runtime.name, problem, output);
    };
    this.gone = new Promise((resolve) => {
      const bury = (death: MillraceError): void => {
        this.#death ??= death;
        clearTimeout(startTimer);
        if (child.pid) guardian.forget(child.pid);
        for (const pipe of child.stdio ?? []) pipe?.destroy();
        conversation.close(this.#death);
        resolve();
      };
      child.on("error", (error) => {
        if (child.pid === undefined)
          bury(notStarted(runtime.name, `could not be started (${error.message})`, ""));
      });
      child.on("exit", (code, signal) => {
        this.#killGroup();
        const timer = setTimeout(() => bury(deathBy({ code, signal })), DRAIN_MS);
        child.on("close", () => {
          clearTimeout(timer);
          bury(deathBy({ code, signal }));
        });
      });
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get isUsable(): boolean {
    return !this.#isKilled && !this.#death;
  }

  get memoryBytes(): number {
    return BLANK_BYTES + this.#conversation.grownBytes;
  }

  get secrets(): LearntSecrets {
    return this.#conversation.secrets;
  }

  /** Reads none of its output for a while, so that a child that prints fast has to wait. */
  holdOutput(ms: number): void {
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream?.pause();
      setTimeout(() => stream?.resume(), ms);
    }
  }

  call<Name extends keyof Commands, Result>(
    command: Name,
    input: Parameters<Commands[Name]>[0],
    options: CallOptions<Result>,
  ): Promise<Result> {
    const { signal } = options;
    if (signal?.aborted || this.#death) return Promise.reject(signal?.reason ?? this.#death);
    return this.#conversation.call(command, input, options);
  }

  kill(): Promise<void> {
    this.#killGroup();
    return this.gone;
  }

  #killGroup(): void {
    if (this.#isKilled || !this.pid) return;
    this.#isKilled = true;
    try {
      process.kill(-this.pid, "SIGKILL");
    } catch {
      // The group is empty.
    }
  }
}
