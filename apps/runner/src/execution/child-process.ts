import { type ChildProcess, fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { MillraceError } from "@millrace/core";
import {
  type AttemptQueries,
  type ErrorRecord,
  fromErrorRecord,
  type Json,
  withoutSecrets,
} from "@millrace/core/engine";
import { briefError } from "../brief-error.ts";
import type { Commands } from "../child/commands.ts";
import type { Inband, Settled, ToChild, ToParent } from "../child/messages.ts";
import { runnerDir } from "../project/installation.ts";
import type { Project } from "../project/project.ts";
import type { Guardian } from "./guardian.ts";
import { createInbandReader } from "./inband.ts";
import { markOf } from "./orphans.ts";
import { stampPid } from "./pid-stamps.ts";

export type Stream = "stdout" | "stderr";

export interface CallListeners {
  text?(stream: Stream, text: string): void;
  record?(record: Inband): void;
  began?(): void;
  rendered?(options: Json): void;
  readonly queries?: AttemptQueries;
  /** Stops the call. If the child does not end it soon, it is killed and the call throws the reason. */
  readonly signal?: AbortSignal;
}

interface Call {
  readonly listeners: CallListeners;
  readonly ended: Set<Stream>;
  done?: Settled & { mustRecycle: boolean };
  stopReason?: ErrorRecord;
  killTimer?: NodeJS.Timeout;
  settle(settled: Settled): void;
}

/** A child that is told to stop must answer in this time, and then end in that one. */
const ANSWER_MS = 1000;
const TIDY_UP_MS = 3000;
/** A process that left the group can hold the pipes open for ever. */
const DRAIN_MS = 500;

/** One child process, at the head of a process group of its own. It takes one call at a time. */
export class Child {
  readonly ready: Promise<void>;
  readonly gone: Promise<void>;
  readonly #process: ChildProcess;
  #call: Call | undefined;
  #death: MillraceError | undefined;
  #isKilled = false;

  constructor(project: Project, guardian: Guardian, isLeased: boolean) {
    const marker = `\u001e${randomBytes(8).toString("hex")}`;
    const child = fork(join(runnerDir, "dist/child/main.js"), [marker], {
      cwd: project.home,
      env: {
        ...withoutSecrets(project.env),
        ...markOf(stampPid(process.pid)),
        MILLRACE_HOME: project.home,
        MILLRACE_PARALLELISM: String(project.parallelism),
        PWD: project.home,
      },
      // As in bin/millrace.js.
      execArgv: ["--no-memory-reducer-for-small-heaps"],
      detached: true,
      serialization: "advanced",
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    this.#process = child;
    if (child.pid) guardian.watch(child.pid, isLeased);
    this.#read("stdout", marker);
    this.#read("stderr", marker);
    child.on("message", (message: ToParent) => this.#receive(message));

    this.gone = new Promise((resolve) => {
      const bury = (how: string): void => {
        this.#death ??= processDied(how);
        if (child.pid) guardian.forget(child.pid);
        child.stdout?.destroy();
        child.stderr?.destroy();
        this.#call?.settle(
          this.#call.done ?? { error: this.#call.stopReason ?? briefError(this.#death) },
        );
        resolve();
      };
      child.on(
        "error",
        (error) => child.pid === undefined && bury(`could not be started (${error.message})`),
      );
      child.on("exit", (code, signal) => {
        this.#killGroup();
        const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
        const timer = setTimeout(() => bury(how), DRAIN_MS);
        child.on("close", () => {
          clearTimeout(timer);
          bury(how);
        });
      });
    });
    this.ready = new Promise((resolve, reject) => {
      child.once("message", () => resolve());
      void this.gone.then(() => reject(this.#death));
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get isUsable(): boolean {
    return !this.#isKilled && !this.#death;
  }

  /** Settles only once all of the call's output is in, and, if the child is spent, once it is dead. */
  call<Name extends keyof Commands>(
    command: Name,
    input: Parameters<Commands[Name]>[0],
    listeners: CallListeners = {},
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    const { signal } = listeners;
    if (signal?.aborted || this.#death) return Promise.reject(signal?.reason ?? this.#death);
    return new Promise((resolve, reject) => {
      const stop = (): void => this.#stop(call, briefError(signal?.reason));
      const call: Call = {
        listeners,
        ended: new Set(),
        settle: (settled) => {
          this.#call = undefined;
          clearTimeout(call.killTimer);
          signal?.removeEventListener("abort", stop);
          if ("error" in settled) reject(fromErrorRecord(settled.error));
          else resolve(settled.value as Awaited<ReturnType<Commands[Name]>>);
        },
      };
      this.#call = call;
      signal?.addEventListener("abort", stop);
      this.#send({ kind: "call", command, input });
    });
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

  #stop(call: Call, reason: ErrorRecord): void {
    call.stopReason = reason;
    this.#send({ kind: "stop", reason });
    this.#killIn(call, ANSWER_MS);
  }

  #killIn(call: Call, ms: number): void {
    clearTimeout(call.killTimer);
    call.killTimer = setTimeout(() => this.#killGroup(), ms);
  }

  #send(message: ToChild): void {
    // A closed channel means that the child is dying, which its exit reports.
    this.#process.send(message, () => {});
  }

  #read(stream: Stream, marker: string): void {
    const listeners = (): CallListeners | undefined =>
      this.#call?.ended.has(stream) ? undefined : this.#call?.listeners;
    const read = createInbandReader(marker, {
      text: (text) => listeners()?.text?.(stream, text),
      record: (record) => {
        if (record[0] !== "end") return listeners()?.record?.(record);
        this.#call?.ended.add(stream);
        this.#settleIfComplete();
      },
    });
    this.#process[stream]?.setEncoding("utf8").on("data", read);
  }

  #receive(message: ToParent): void {
    const call = this.#call;
    if (!call) return;
    if (message.kind === "began") call.listeners.began?.();
    else if (message.kind === "rendered") call.listeners.rendered?.(message.options);
    else if (message.kind === "stopping") this.#killIn(call, TIDY_UP_MS);
    else if (message.kind === "query") void this.#answer(call, message);
    else if (message.kind === "done") {
      call.done = message;
      this.#settleIfComplete();
      // A task that closed its own stdout sends no end marker.
      if (this.#call) this.#killIn(call, TIDY_UP_MS);
    }
  }

  async #answer(
    call: Call,
    { id, name, args }: Extract<ToParent, { kind: "query" }>,
  ): Promise<void> {
    try {
      const query = call.listeners.queries?.[name] as (...args: unknown[]) => Promise<unknown>;
      this.#send({ kind: "answer", id, value: await query(...args) });
    } catch (error) {
      this.#send({ kind: "answer", id, error: briefError(error) });
    }
  }

  #settleIfComplete(): void {
    const call = this.#call;
    if (!call?.done || call.ended.size < 2) return;
    if (call.done.mustRecycle || call.stopReason) this.#killGroup();
    else call.settle(call.done);
  }
}

function processDied(how: string): MillraceError {
  return new MillraceError({
    code: "task/process-died",
    message: `The process that ran it ${how}.`,
    remedy: /SIGKILL|SIGABRT/.test(how)
      ? "Unless someone killed it, it ran out of memory: work on less data at once, or lower MILLRACE_PARALLELISM."
      : "Return or throw instead of ending the process, and look in the log for what came last.",
    retryable: true,
  });
}
