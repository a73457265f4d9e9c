import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { formatDuration, type MillraceError } from "@millrace/core";
import type { Commands } from "../child/commands.ts";
import { SOCKET_FD } from "../child/protocol.ts";
import { describeExit, type Exit, notStarted, ProcessDied } from "./child-errors.ts";
import { type CallOptions, Conversation } from "./conversation.ts";
import type { GuardedProcess, Process } from "./guardian.ts";
import type { LearntSecrets } from "./learnt-secrets.ts";
import type { PausableTimers } from "./pausable-timers.ts";

/** A process that cannot be killed, such as another user's, can hold the pipes open for ever. */
const DRAIN_MS = 500;
export const START_MS = 60_000;
export const MAX_START_OUTPUT = 2000;
/** A blank Node child takes about this much memory that it does not share with the others. */
const BLANK_BYTES = 10 * 1024 * 1024;

/** One child process, with all that it starts. It takes one call at a time. */
export class Child {
  readonly ready: Promise<void>;
  readonly gone: Promise<void>;
  readonly #process: Process;
  readonly #guarded: GuardedProcess;
  readonly #conversation: Conversation;
  #death: MillraceError | undefined;

  constructor(guarded: GuardedProcess, runtime: string, timers: PausableTimers) {
    this.#guarded = guarded;
    const child = (this.#process = guarded.process);

    /** This becomes undefined once the child is ready. */
    let startOutput: string | undefined = "";
    let startProblem: string | undefined;
    const cancelStartTimer = timers.after(START_MS, () => {
      startProblem = `was not ready within ${formatDuration(START_MS)}`;
      void this.#guarded.kill();
    });
    let onReady = (): void => {};
    this.ready = new Promise((resolve, reject) => {
      onReady = () => {
        startOutput = undefined;
        cancelStartTimer();
        resolve();
      };
      queueMicrotask(() => void this.gone.then(() => reject(this.#death)));
    });

    // There are no pipes when the system has run out of descriptors.
    const socket = child.stdio?.[SOCKET_FD] as Socket | undefined;
    const conversation = new Conversation(
      {
        write: (line) => new Promise((resolve) => socket?.write(line, () => resolve())),
        kill: () => void this.#guarded.kill(),
        onReady,
      },
      `\u001e${randomBytes(8).toString("hex")}`,
    );
    this.#conversation = conversation;
    socket
      ?.on("data", (chunk: Buffer) => conversation.readSocket(chunk))
      // A broken socket means that the child is dying, which its exit reports.
      .on("error", () => {})
      // A child that outlives its socket could never end its call.
      .on("close", () => setTimeout(() => void this.#guarded.kill(), DRAIN_MS).unref());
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
      return conversation.violation ?? notStarted(runtime, problem, output);
    };
    this.gone = new Promise((resolve) => {
      const markDead = (death: MillraceError): void => {
        this.#death ??= death;
        cancelStartTimer();
        for (const pipe of child.stdio ?? []) pipe?.destroy();
        conversation.close(this.#death);
        resolve();
      };
      child.on("error", (error) => {
        if (child.pid === undefined)
          markDead(notStarted(runtime, `could not be started (${error.message})`, ""));
      });
      child.on("exit", (code, signal) => {
        const drained = new Promise((done) => {
          const timer = setTimeout(done, DRAIN_MS);
          child.on("close", () => done(clearTimeout(timer)));
        });
        void Promise.all([this.#guarded.kill(), drained]).then(() =>
          markDead(deathBy({ code, signal })),
        );
      });
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get isUsable(): boolean {
    return !this.#guarded.isKilled && !this.#death;
  }

  get isOutdated(): boolean {
    return this.#process.isOutdated ?? false;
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
    void this.#guarded.kill();
    return this.gone;
  }
}
