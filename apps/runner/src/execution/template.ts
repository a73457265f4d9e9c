import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { formatDuration, type MillraceError } from "@millrace/core";
import { parseJson } from "@millrace/core/engine";
import * as v from "valibot";
import { integer, name, parseWith } from "../child/fields.ts";
import { LineReader, PROTOCOL_VERSION, SOCKET_FD } from "../child/protocol.ts";
import type { Runtime } from "../project/runtimes.ts";
import { isUnchanged, stampOf } from "../project/stamps.ts";
import { brokeProtocol, describeExit, notStarted } from "./child-errors.ts";
import { MAX_START_OUTPUT, START_MS } from "./child-process.ts";
import type { GuardedProcess, Guardian, Process } from "./guardian.ts";
import type { Launch } from "./launch.ts";

const pid = integer(2, 2 ** 31);
const fromTemplate = v.variant("kind", [
  v.object({
    kind: v.literal("ready"),
    protocol: v.literal(PROTOCOL_VERSION),
    watches: v.optional(v.array(name), []),
  }),
  v.object({ kind: v.literal("forked"), id: v.number(), pid }),
  // A negative code is the number of a signal.
  v.object({ kind: v.literal("exited"), pid, code: integer(-255, 255) }),
]);

/** The templates of this runner: for each runtime that forks, the one that makes its new children. */
export class Templates {
  readonly #guardian: Guardian;
  readonly #current = new Map<string, Template>();
  readonly #living = new Set<Template>();

  constructor(guardian: Guardian) {
    this.#guardian = guardian;
  }

  fork(launch: Launch, isLeased: boolean): Promise<GuardedProcess> {
    let template = this.#current.get(launch.runtime.name);
    if (!template?.suits(launch)) {
      template?.retire();
      const fresh = (template = new Template(launch, this.#guardian));
      this.#current.set(launch.runtime.name, fresh);
      this.#living.add(fresh);
      void fresh.gone.then(() => this.#living.delete(fresh));
    }
    return template.fork(isLeased);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#living].map((template) => template.kill()));
  }
}

/** A process that has done a runtime's slow imports, and runs no DAG file. Its children die with it. */
class Template {
  readonly gone: Promise<void>;
  readonly #launch: Launch;
  readonly #guardian: Guardian;
  readonly #guarded: GuardedProcess;
  readonly #messages = new EventEmitter().setMaxListeners(0);
  readonly #ready: Promise<unknown>;
  readonly #children = new Map<number, Fork>();
  #stamps = new Map<string, string>();
  #forking = 0;
  #lastId = 0;
  #isRetired = false;
  #death: MillraceError | undefined;

  constructor(launch: Launch, guardian: Guardian) {
    this.#launch = launch;
    this.#guardian = guardian;
    this.#guarded = guardian.spawn(launch.runtime.command, launch.options, false);
    const { process } = this.#guarded;
    let output = "";
    let problem: string | undefined;
    const giveUp = (why: string): void => {
      problem ??= why;
      void this.#guarded.kill();
    };
    const cancelTimer = guardian.timers.after(START_MS, () =>
      giveUp(`was not ready within ${formatDuration(START_MS)}`),
    );
    this.#ready = once(this.#messages, "ready").then(cancelTimer);

    for (const stream of [process.stdout, process.stderr])
      stream?.on("data", (chunk) => (output = (output + String(chunk)).slice(-MAX_START_OUTPUT)));
    const lines = new LineReader();
    this.#socket
      ?.on("error", () => {})
      .on("data", (chunk: Buffer) => {
        try {
          for (const line of lines.read(chunk))
            this.#receive(parseWith(fromTemplate, parseJson(line), brokeProtocol));
        } catch {
          giveUp("sent a message that Millrace cannot accept");
        }
      });

    this.gone = new Promise((resolve) => {
      process.on("error", (error) => giveUp(`could not be started (${error.message})`));
      process.on("exit", () => void this.#guarded.kill());
      process.on("close", (code, signal) => {
        cancelTimer();
        const how = problem ?? describeExit({ code, signal });
        this.#messages.emit("gone", (this.#death = notStarted(launch.runtime.name, how, output)));
        for (const child of this.#children.values()) child.end(-constants.signals.SIGKILL);
        resolve();
      });
    });
  }

  /** Tells whether a child of this template would be like one that is started now. */
  suits({ runtime, options }: Launch): boolean {
    const summary = ({ command }: Runtime, cwd: unknown): string => JSON.stringify([command, cwd]);
    return (
      !this.#guarded.isKilled &&
      summary(runtime, options.cwd) === summary(this.#launch.runtime, this.#launch.options.cwd) &&
      isUnchanged(this.#stamps)
    );
  }

  async fork(isLeased: boolean): Promise<GuardedProcess> {
    this.#forking++;
    try {
      await this.#unlessGone(this.#ready);
      return await this.#guardian.adopt((mark) => this.#forkWith(mark), isLeased);
    } finally {
      this.#forking--;
      this.#endIfUnused();
    }
  }

  /** Ends it once its last child has ended. */
  retire(): void {
    this.#isRetired = true;
    this.#endIfUnused();
  }

  async kill(): Promise<void> {
    await this.#guarded.kill();
    await this.gone;
  }

  get #socket(): Socket | undefined {
    return this.#guarded.process.stdio?.[SOCKET_FD] as Socket | undefined;
  }

  /** Node cannot hand descriptors to another process, so the fork connects for each of its three. */
  async #forkWith(mark: number): Promise<Fork> {
    const folder = mkdtempSync(join(tmpdir(), "millrace-"));
    const server = createServer();
    const cancelTimer = this.#guardian.timers.after(START_MS, () => void this.#guarded.kill());
    try {
      const [id, socket] = [++this.#lastId, join(folder, "socket")];
      const child = new Fork(this.#stamps);
      const connected = new Promise<void>((resolve, reject) => {
        server.on("connection", (stream) => child.add(stream) && resolve()).on("error", reject);
        child.on("exit", () => resolve());
      });
      const forked = new Promise<void>((resolve) =>
        this.#messages.once(`forked ${id}`, (forkedPid: number) => {
          this.#children.set((child.pid = forkedPid), child);
          resolve();
        }),
      );
      await once(server.listen(socket), "listening");
      this.#socket?.write(`${JSON.stringify({ kind: "fork", id, socket, mark })}\n`);
      await this.#unlessGone(Promise.all([forked, connected]));
      if (this.#children.has(child.pid)) return child;
      throw notStarted(this.#launch.runtime.name, "ended before it was ready", "");
    } finally {
      cancelTimer();
      server.close();
      rmSync(folder, { recursive: true, force: true });
    }
  }

  #receive(message: v.InferOutput<typeof fromTemplate>): void {
    if (message.kind === "ready") {
      this.#stamps = new Map(message.watches.map((path) => [path, stampOf(path)]));
      this.#messages.emit("ready");
    } else if (message.kind === "forked") {
      this.#messages.emit(`forked ${message.id}`, message.pid);
    } else {
      const child = this.#children.get(message.pid);
      this.#children.delete(message.pid);
      child?.end(message.code);
      this.#endIfUnused();
    }
  }

  #unlessGone(work: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#death) return reject(this.#death);
      this.#messages.once("gone", reject);
      void work.then(resolve, reject).finally(() => this.#messages.off("gone", reject));
    });
  }

  #endIfUnused(): void {
    if (this.#isRetired && this.#children.size + this.#forking === 0) void this.#guarded.kill();
  }
}

/** A template's child, with as much of a `ChildProcess` as the runner uses. */
class Fork extends EventEmitter implements Process {
  pid = 0;
  readonly stdio: [null, ...Socket[]] = [null];
  /** It has closed once it has exited and each of its streams has ended. */
  #open = 1;
  readonly #stamps: ReadonlyMap<string, string>;

  constructor(stamps: ReadonlyMap<string, string>) {
    super();
    this.#stamps = stamps;
  }

  get isOutdated(): boolean {
    return !isUnchanged(this.#stamps);
  }

  get stdout(): Socket | null {
    return this.stdio[1] ?? null;
  }

  get stderr(): Socket | null {
    return this.stdio[2] ?? null;
  }

  /** Returns true once it has all its streams. */
  add(stream: Socket): boolean {
    this.#open++;
    stream.on("error", () => {}).on("close", () => this.#closeOne());
    return this.stdio.push(stream) > SOCKET_FD;
  }

  end(code: number): void {
    const signal = Object.entries(constants.signals).find(([, number]) => number === -code)?.[0];
    this.emit("exit", signal ? null : code, signal ?? null);
    queueMicrotask(() => this.#closeOne());
  }

  #closeOne(): void {
    if (--this.#open === 0) this.emit("close");
  }
}
